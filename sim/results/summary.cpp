#include "sim/results/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/results/resources.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/screen.hpp"
#include "sim/results/summary_lines.hpp"
#include "sim/results/worst_first.hpp"

namespace brokersim {
namespace {

using namespace summary;
using Lines = std::vector<std::string>;
using Weight = Part::Weight;

template <typename Item>
std::vector<Item> first_of(const std::vector<Item>& items, std::size_t count) {
  return {items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count)};
}

Part list_part(Weight weight, const std::string& title, const Lines& lines, const Lines& footer = {}) {
  return {weight, lines.size(), [=](std::size_t shown) {
            Lines kept = first_of(lines, shown);
            kept.insert(kept.end(), footer.begin(), footer.end());
            return section(
                shown < lines.size() ? fmt::format("{} ({} of {})", title, shown, grouped(lines.size())) : title, kept);
          }};
}

/// The causes that get no lines of their own are still named.
Part causes_part(const Json& causes) {
  return {Weight::findings, causes.size(), [&causes](std::size_t shown) {
            Lines lines;
            Lines others;
            for (std::size_t index = 0; index < causes.size(); ++index) {
              const Json& cause = causes[index];
              if (index < shown) {
                const Lines of_cause = lines_on(cause);
                lines.insert(lines.end(), of_cause.begin(), of_cause.end());
              } else {
                others.push_back(
                    fmt::format("{} {}, {}", count(cause["count"]), word(cause["fate"]), word(cause["cause"])));
              }
            }
            if (!others.empty()) {
              lines.push_back(fmt::format("also {}", fmt::join(others, "; ")));
            }
            return section("Causes", lines);
          }};
}

struct Column {
  const char* title;
  std::function<Json(const Ranked&)> cell;
  /// Whether the column has a sum over all rows.
  bool adds_up = false;
};

Column figure(const char* title, const char* pointer, bool adds_up = false) {
  return {title, [at = Json::json_pointer(pointer)](const Ranked& row) { return row.figures->at(at); }, adds_up};
}

/// A table that is cut short ends with the sums for all its rows.
Part table_part(const char* noun, const std::vector<Ranked>& ranked, const std::vector<Column>& columns,
                std::size_t left_columns) {
  Rows rows{{noun}};
  Lines sums{"all " + grouped(ranked.size())};
  for (const Ranked& row : first_of(ranked, std::min(ranked.size(), most_rows))) {
    rows.push_back({row.name});
  }
  for (const Column& column : columns) {
    rows.front().emplace_back(column.title);
    for (std::size_t index = 1; index < rows.size(); ++index) {
      const Json cell = column.cell(ranked[index - 1]);
      rows[index].push_back(cell.is_string() ? word(cell) : number(cell));
    }
    double sum = 0;
    for (std::size_t index = 0; column.adds_up && index < ranked.size(); ++index) {
      sum += column.cell(ranked[index]).get<double>();
    }
    sums.push_back(column.adds_up ? rounded(sum) : "");
  }
  return {Weight::figures, ranked.size(), [=, all = ranked.size()](std::size_t shown) {
            Rows kept = first_of(rows, shown + 1);
            if (shown < all) {
              kept.push_back(sums);
            }
            return "\n" + table(kept, left_columns);
          }};
}

Part publishers_part(const Json& result) {
  std::vector<Column> columns{figure("strategy", "/strategy"), figure("msg/s", "/throughput", true),
                              figure("confirm p50 ms", "/confirm_latency_ms/p50"),
                              figure("p99 ms", "/confirm_latency_ms/p99"), figure("wait p99 ms", "/wait_ms/p99")};
  const Json& flows = result["plots"]["flows"];
  for (const char* fate : {"lost", "failed"}) {
    if (flows.size() > 1 && result["messages"][fate] != 0) {
      columns.push_back({fate, [&flows, fate](const Ranked& row) { return flows[row.name][fate]; }, true});
    }
  }
  return table_part("Publisher", worst_publishers(result), columns, 2);
}

Part consumers_part(const Json& result) {
  const auto queues = [](const Ranked& row) {
    const Json& it = *row.figures;
    return it.contains("queues") ? Json(fmt::format("{} and {} more", word(it["queue"]), it["queues"].size() - 1))
                                 : it["queue"];
  };
  return table_part("Consumer", worst_consumers(result),
                    {{"queue", queues},
                     figure("msg/s", "/throughput", true),
                     figure("processed", "/processed", true),
                     figure("calls", "/handler_calls", true),
                     figure("latency p50 ms", "/latency_ms/p50"),
                     figure("p99 ms", "/latency_ms/p99")},
                    2);
}

Part programs_part(const Json& result) {
  std::vector<Ranked> programs;
  static const Json none = Json::object();
  for (const auto& [name, it] : (result.contains("programs") ? result["programs"] : none).items()) {
    programs.push_back({name, &it, {}});
  }
  return table_part(
      "Program", programs,
      {figure("ended", "/ended"), figure("starts", "/starts", true), figure("connections", "/connections", true),
       figure("published", "/published", true), figure("delivered", "/delivered", true),
       figure("acked", "/acked", true), figure("channel errors", "/channel_errors", true)},
      2);
}

Part queues_part(const Json& result) {
  std::vector<Ranked> queues = worst_queues(result);
  std::erase_if(queues, [](const Ranked& queue) {
    return counts_of(*queue.figures, {"processed", "pending", "unmodelled", "failed", "lost", "handed_on"}).empty();
  });
  return table_part(
      "Queue", queues,
      {figure("ready", "/ready", true), figure("unacked", "/unacked", true), figure("max depth", "/max_depth"),
       figure("dead-lettered", "/dead_lettered", true), figure("lost", "/lost", true)},
      1);
}

std::string totals_of(const Json& result) {
  const Json& messages = result["messages"];
  const std::string fates = counts_of(messages, {"processed", "acked", "pending", "unmodelled", "failed", "lost"});
  std::string text =
      fmt::format("\n  {} produced{}{}\n  {} confirmed, {} duplicates, {} reordered, {} dead-lettered\n",
                  count(messages["produced"]), fates.empty() ? "" : ": ", fates, count(messages["confirmed"]),
                  count(messages["duplicates"]), count(messages["reordered"]), count(messages["dead_lettered"]));
  for (const std::string& line : {resource_line(result), alarm_line(result)}) {
    text += line.empty() ? "" : "  " + line + "\n";
  }
  return text + fmt::format("  {} after {} {}s, seed {}\n", word(result["outcome"]), number(result["virtual_seconds"]),
                            result.contains("programs") ? "" : "virtual ", result["seed"].dump());
}

Lines oldest_lines(const Json& result) {
  const Json& oldest = result["oldest_unfinished"];
  if (word(oldest["message"]).empty()) {
    return {};
  }
  return {
      fmt::format("the oldest unfinished is {}, after {} s", word(oldest["message"]), number(oldest["age_seconds"]))};
}

std::string summarize_run(const Json& result) {
  const Json& passed = result["expect"]["passed"];
  const std::string head =
      fmt::format("{}: {}\n{}", word(result["name"]), with_reservation(verdict_of(result), rests_on_in(result)),
                  passed == true ? success_of(result) + "\n" : "");
  return fit_to_screen(head,
                       {list_part(Weight::findings, passed == false ? "EXPECTATIONS FAILED" : "Problems",
                                  lines_of(further_problems(result))),
                        {Weight::findings, 1, [&](std::size_t /*shown*/) { return totals_of(result); }},
                        list_part(Weight::caveats, "Why it cannot go on", stoppage_lines(result)),
                        causes_part(result["causes"]),
                        list_part(Weight::caveats, "Changes", change_lines(result)),
                        list_part(Weight::figures, "Pending at the end", pending_lines(result), oldest_lines(result)),
                        publishers_part(result),
                        consumers_part(result),
                        programs_part(result),
                        queues_part(result),
                        list_part(Weight::figures, "Retries", retry_lines(result)),
                        list_part(Weight::figures, "Faults", fault_lines(result)),
                        list_part(Weight::caveats, "Not modelled", unmodelled_lines(result)),
                        list_part(Weight::caveats, "Assumed", assumed_lines(result)),
                        list_part(Weight::caveats, "Notes", lines_of(fold(result["notes"])))});
}

Json members_of(const std::vector<Fold>& folds) {
  Json list = Json::array();
  for (const Fold& each : folds) {
    list.push_back(object_of({{"line", each.line}, {"members", each.members}}));
  }
  return list;
}

Json names_of(const std::vector<Ranked>& ranked) {
  Json names = Json::array();
  for (const Ranked& each : ranked) {
    names.push_back(each.name);
  }
  return names;
}

Json figures_of(const std::vector<Ranked>& ranked) {
  Json figures = Json::array();
  for (const Ranked& each : ranked) {
    figures.push_back(*each.figures);
  }
  return figures;
}

}  // namespace

std::string summarize(const Json& result) { return summarize_run(with_escaped_text(result)); }

Json digest_of(const Json& result) {
  const Json& passed = result["expect"]["passed"];
  return object_of({{"headline", with_reservation(verdict_of(result), rests_on_in(result))},
                    {"is_bad_news", is_bad_news(result)},
                    {"expectations", passed.is_null() ? ""
                                     : passed == true ? success_of(result)
                                                      : "EXPECTATIONS FAILED."},
                    {"like_the_headline", like_the_headline(result)},
                    {"problems", members_of(further_problems(result))},
                    {"alarms", alarm_line(result)},
                    {"resources", resource_line(result)},
                    {"notes", members_of(fold(result["notes"]))},
                    {"assumed", assumed_lines(result)},
                    {"publishers", names_of(worst_publishers(result))},
                    {"consumers", names_of(worst_consumers(result))},
                    {"queues", names_of(worst_queues(result))},
                    {"places", figures_of(worst_places(result))},
                    {"changes", change_lines(result)},
                    {"faults", figures_of(worst_faults(result))}});
}

}  // namespace brokersim
