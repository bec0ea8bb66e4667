#include "sim/jobs/estimate/estimate.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/estimate/bounded_queue.hpp"
#include "sim/jobs/estimate/misfit.hpp"
#include "sim/jobs/estimate/retry_path.hpp"

namespace brokersim::theory {
namespace {

template <typename Estimate>
void try_estimate(Json& result, const std::string& what, Estimate estimate) {
  try {
    estimate();
  } catch (const Misfit& misfit) {
    result["not_estimated"].push_back({{"what", what}, {"why", misfit.what()}});
  }
}

void add_paths(Deployment& deployment, Json& result) {
  for (const Publisher& publisher : deployment.publishers) {
    const PublisherSpec& spec = publisher.spec();
    for (std::size_t index = 0; index < spec.classes.size(); ++index) {
      const core::Content& content = publisher.workload().content_of(index);
      const std::vector<core::Queue*> queues = deployment.cluster.broker().vhost(spec.vhost).route(content).queues;
      const std::string messages =
          spec.classes.size() > 1 ? spec.name + " (" + spec.classes[index].name + ")" : spec.name;
      try_estimate(result, "the path of " + messages, [&] { assume(!queues.empty(), "no binding matches it"); });
      for (const core::Queue* queue : queues) {
        const std::string& name = deployment.cluster.accounts().name_of(*queue);
        try_estimate(result, fmt::format("the path of {} from {}", messages, name), [&] {
          assume(!publisher.workload().is_spread_by_id(), "an exchange of its vhost routes each message by its id");
          const PathEstimate path = estimate_path(deployment, publisher.workload().kind_of(index), *queue, content);
          const bool ends = path.endings.at("looping") == 0;
          Json row{{"publisher", spec.name},
                   {"class", spec.classes[index].name},
                   {"queue", name},
                   {"calls", ends ? Json(path.calls) : Json()},
                   {"deliveries", ends ? Json(path.deliveries) : Json()}};
          row.update(Json(path.endings));
          result["paths"].push_back(std::move(row));
        });
      }
    }
  }
}

void add_queues(Deployment& deployment, Json& result) {
  deployment.cluster.broker().for_each_queue([&](const core::Queue& queue) {
    if (!queue.settings().has_length_limit()) {
      return;
    }
    const std::string& name = deployment.cluster.accounts().name_of(queue);
    try_estimate(result, "the depth of " + name, [&] {
      const QueueEstimate depth = estimate_queue(deployment, queue);
      result["queues"].push_back({{"queue", name},
                                  {"offered", depth.offered_per_second},
                                  {"throughput", depth.offered_per_second * (1 - depth.overflow_chance)},
                                  {"overflow", depth.overflow_chance},
                                  {"mean_ready", depth.mean_ready},
                                  {"ready", depth.ready}});
    });
  });
}

/// Text columns are aligned left, and figures right.
std::string table_of(const Json& rows, const std::vector<std::string>& columns, std::size_t text_columns) {
  std::vector<std::vector<std::string>> cells{columns};
  for (const Json& row : rows) {
    cells.emplace_back();
    for (const std::string& column : columns) {
      const Json& cell = row[column];
      cells.back().push_back(cell.is_string() ? cell.get<std::string>()
                             : cell.is_null() ? "endless"
                                              : fmt::format("{:.6g}", cell.get<double>()));
    }
  }
  return table(cells, text_columns);
}

}  // namespace

Json estimate(const Source& source) {
  Scenario scenario = read_scenario(source);
  if (!scenario.changes.empty()) {
    throw source.document().find("changes")->error("changes: an estimate is for a system that stays as it is");
  }
  std::erase_if(scenario.publishers, [](const PublisherSpec& publisher) { return publisher.backlog_of.has_value(); });
  Engine engine;
  Deployment deployment(engine, scenario, nullptr);
  Json result{
      {"format_version", format_version},
      {"name", scenario.name},
      {"paths", Json::array()},
      {"queues", Json::array()},
      {"not_estimated", Json::array()},
      {"notes", {"It leaves out faults, backlogs, protocol errors, timeouts and the end of the run. `run` has them."}}};
  add_paths(deployment, result);
  add_queues(deployment, result);
  return result;
}

std::string summarize_estimate(const Json& document) {
  const Json estimate = with_escaped_text(document);
  std::string text = estimate["name"].get<std::string>() + ": estimated without simulating\n";
  if (!estimate["paths"].empty()) {
    text += "\nFor each message: the calls and deliveries to expect, and the chance of each ending\n" +
            table_of(estimate["paths"],
                     {"publisher", "class", "queue", "calls", "deliveries", "processed", "parked", "stuck", "looping",
                      "lost"},
                     3);
  }
  if (!estimate["queues"].empty()) {
    text += "\nIn the long run: messages a second, the chance of overflowing, and the mean depth\n" +
            table_of(estimate["queues"], {"queue", "offered", "throughput", "overflow", "mean_ready"}, 1);
  }
  text += estimate["not_estimated"].empty() ? "" : "\nNot estimated\n";
  for (const Json& misfit : estimate["not_estimated"]) {
    text += fmt::format("  {}: {}\n", misfit["what"].get<std::string>(), misfit["why"].get<std::string>());
  }
  return text + "\n" + estimate["notes"][0].get<std::string>() + "\n";
}

}  // namespace brokersim::theory
