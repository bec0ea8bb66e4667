#include "sim/audit/cycles.hpp"

#include <algorithm>

namespace brokersim::audit {
namespace {

using Graph = std::vector<std::vector<std::size_t>>;

/// Appends what is newly reached from `start`, each node after all that it leads to. No recursion: chains can be long.
void explore(const Graph& graph, std::size_t start, std::vector<bool>& seen, std::vector<std::size_t>& finished) {
  if (seen[start]) {
    return;
  }
  seen[start] = true;
  std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}};
  while (!path.empty()) {
    auto& [node, edge] = path.back();
    if (edge == graph[node].size()) {
      finished.push_back(node);
      path.pop_back();
    } else if (const std::size_t next = graph[node][edge++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
}

/// Kosaraju's algorithm.
std::vector<std::vector<std::size_t>> strong_components(const Graph& graph) {
  Graph reversed(graph.size());
  std::vector<bool> seen(graph.size());
  std::vector<std::size_t> order;
  for (std::size_t node = 0; node < graph.size(); ++node) {
    explore(graph, node, seen, order);
    for (const std::size_t next : graph[node]) {
      reversed[next].push_back(node);
    }
  }
  std::vector<std::vector<std::size_t>> components;
  seen.assign(graph.size(), false);
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    if (!seen[*node]) {
      explore(reversed, *node, seen, components.emplace_back());
    }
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
