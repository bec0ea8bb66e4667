#include "sim/jobs/audit/cycles.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>

namespace brokersim::audit {
namespace {

using Graph = std::vector<std::vector<std::size_t>>;

/// Each component comes before those that it leads to.
std::vector<std::vector<std::size_t>> strong_components(const Graph& graph) {
  boost::adjacency_list<> edges(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const std::size_t next : graph[node]) {
      boost::add_edge(node, next, edges);
    }
  }
  std::vector<std::size_t> numbers(graph.size());
  std::vector<std::vector<std::size_t>> components(boost::strong_components(edges, numbers.data()));
  for (std::size_t node = 0; node < graph.size(); ++node) {
    components[components.size() - 1 - numbers[node]].push_back(node);
  }
  return components;
}

/// Empty for a lone node that does not lead to itself.
Cycle shortest_cycle(const Survey& survey, const Graph& graph, const std::vector<std::size_t>& component) {
  const std::size_t start = *std::min_element(component.begin(), component.end(), [&](auto left, auto right) {
    return survey.arrivals()[left].queue->name() < survey.arrivals()[right].queue->name();
  });
  std::set<std::size_t> unvisited(component.begin(), component.end());
  std::map<std::size_t, std::size_t> came_from;
  for (std::deque<std::size_t> open{start}; !open.empty() && !came_from.contains(start); open.pop_front()) {
    for (const std::size_t next : graph[open.front()]) {
      if (unvisited.erase(next) > 0) {
        came_from[next] = open.front();
        open.push_back(next);
      }
    }
  }
  Cycle cycle;
  for (std::size_t node = start; came_from.contains(node) && (cycle.empty() || node != start);) {
    node = came_from[node];
    cycle.push_back(&survey.arrivals()[node]);
  }
  std::reverse(cycle.begin(), cycle.end());
  return cycle;
}

}  // namespace

std::vector<Cycle> find_cycles(const Survey& survey, const std::function<bool(const core::Queue&)>& admits) {
  Graph graph;
  for (const Arrival& arrival : survey.arrivals()) {
    graph.push_back(admits(*arrival.queue) ? arrival.next : std::vector<std::size_t>{});
  }
  std::vector<Cycle> cycles;
  for (const std::vector<std::size_t>& component : strong_components(graph)) {
    if (Cycle cycle = shortest_cycle(survey, graph, component); !cycle.empty()) {
      cycles.push_back(std::move(cycle));
    }
  }
  return cycles;
}

}  // namespace brokersim::audit
