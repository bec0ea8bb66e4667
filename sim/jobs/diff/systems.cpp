#include "sim/jobs/diff/systems.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/output/folding.hpp"
#include "sim/jobs/show/show.hpp"
#include "sim/results/harm.hpp"
#include "sim/results/rests_on.hpp"

namespace brokersim::diff {
namespace {

std::string text_of(const Expectation& expectation) {
  return fmt::format("{} {} {} {}", to_string(expectation.path), expectation.value ? expectation.value->text : "",
                     expectation.min.value_or(-1), expectation.max.value_or(-1));
}

/// The old limits hold. Anything else must be in both files, since it may describe a symptom, or the old load.
std::vector<Expectation> common_expectations(const Both<Scenario>& scenarios) {
  std::set<std::string> later;
  for (const Expectation& expectation : scenarios.after.expectations.value_or(only_no_loss())) {
    later.insert(text_of(expectation));
  }
  std::vector<Expectation> kept;
  for (Expectation expectation : scenarios.before.expectations.value_or(only_no_loss())) {
    const std::string& first = expectation.path.front();
    const bool is_shared = !counts_harm(expectation.path) && later.contains(text_of(expectation));
    if (expectation.value && (counts_harm(expectation.path) || expectation.value->text == "0")) {
      expectation.max = read_number(*expectation.value, 0, std::numeric_limits<double>::max());
      expectation.value.reset();
    }
    const bool is_a_limit = expectation.max && (counts_harm(expectation.path) || !expectation.min) &&
                            expectation.path.back() != "throughput";
    expectation.min = is_shared ? expectation.min : std::nullopt;
    if (first != "faults" && first != "changes" && (is_shared || is_a_limit)) {
      kept.push_back(std::move(expectation));
    }
  }
  Scenario after = scenarios.after;
  after.expectations = kept;
  hunt::drop_foreign_expectations(after);
  return after.expectations.value_or(kept).empty() ? only_no_loss() : after.expectations.value_or(kept);
}

Both<Side> sides_of(Both<Source> sources) {
  const DocumentNode expect =
      hunt::expect_node(common_expectations({read_scenario(sources.before), read_scenario(sources.after)}));
  for (Source* source : {&sources.before, &sources.after}) {
    source->set({"expect"}, {});
    source->set({"expect"}, expect);
  }
  return {Side(std::move(sources.before)), Side(std::move(sources.after))};
}

Scenario without_faults(Scenario scenario) {
  scenario.faults.clear();
  return scenario;
}

/// `show` gives a place as FILE:LINE, and a Spring file by the name that the scenario has for it.
Location place_of(const Json& row, const std::vector<std::filesystem::path>& inputs) {
  const std::string text = row["where"].is_string() ? row["where"].get<std::string>() : "";
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) {
    return {};
  }
  std::string file = text.substr(0, colon);
  const auto input = std::ranges::find_if(
      inputs, [&](const std::filesystem::path& each) { return each.string().ends_with("/" + file); });
  file = row["origin"] != "scenario" && input != inputs.end() ? input->string() : file;
  return {std::make_shared<const std::string>(file), std::stoi("0" + text.substr(colon + 1))};
}

std::string value_in(const Json* row) {
  const Json& value = row != nullptr ? (*row)["value"] : Json();
  return value.is_null() ? "none" : value.is_string() ? value.get<std::string>() : value.dump();
}

bool has_same_attachments(const Source& before, const Source& after) {
  return std::ranges::equal(
      before.parts().attachments, after.parts().attachments,
      [](const auto& left, const auto& right) { return left.second->text == right.second->text; });
}

}  // namespace

std::vector<Expectation> only_no_loss() { return {{.path = {"lost"}, .max = 0}}; }

Side::Side(Source written)
    : source(std::move(written)), premises(hunt::premises_of(source)), system(without_faults(premises.scenario)) {
  for (std::size_t index = 0; index < system.scenario().publishers.size(); ++index) {
    publishers[system.scenario().publishers[index].name] = index;
    for (const Account account : system.reach(index).accounts) {
      queues_in_use[system.name_of(account)] = account;
    }
  }
}

std::optional<std::size_t> Side::publisher(const std::string& name) const {
  const auto found = publishers.find(name);
  return found != publishers.end() ? std::optional(found->second) : std::nullopt;
}

Source Side::source_of(std::set<std::size_t> chosen, hunt::Trial trial, std::vector<Expectation> expectations) const {
  hunt::Finding finding{.trial = std::move(trial),
                        .publishers = std::move(chosen),
                        .keeps_all_clients = false,
                        .expectations = only_no_loss()};
  Scenario part = system.scenario_of(system.reach_of(finding.publishers));
  part.expectations = std::move(expectations);
  hunt::drop_foreign_expectations(part);
  finding.expectations = part.expectations.value_or(finding.expectations);
  Source reduced = hunt::source_of(finding, system, premises.source);
  reduced.set({"description"}, {});
  return reduced;
}

Systems::Systems(Both<Source> written, hunt::Options options)
    : sides_(sides_of(std::move(written))), options_(std::move(options)) {
  find_changed_values();
}

void Systems::find_changed_values() {
  const Both<Json> shown{show(sides_.before.source), show(sides_.after.source)};
  std::map<std::string, Both<const Json*>> rows;
  Both<std::set<std::string>> owners;
  for (const bool is_after : {false, true}) {
    for (const Json& row : shown.on(is_after)["settings"]) {
      (is_after ? rows[row["path"]].after : rows[row["path"]].before) = &row;
      (is_after ? owners.after : owners.before).insert(row["owner"]);
    }
  }
  const std::vector<std::filesystem::path> inputs = sides_.after.source.inputs();
  is_unchanged_ = has_same_attachments(sides_.before.source, sides_.after.source);
  for (const auto& [path, row] : rows) {
    const Path parts = parse_path(path, {});
    const bool is_of_a_client = parts.front() == "publishers" || parts.front() == "consumers";
    const bool is_name = parts.size() == 3 && parts.back() == "name";
    if (is_of_a_client && is_name && row.after != nullptr) {
      clients_[parts[1]] = place_of(*row.after, inputs);
    }
    // The names of files differ between two copies, and their contents have rows of their own.
    static const std::set<std::string> labels{"description", "definitions", "spring_config",
                                              "config",      "files",       "$schema"};
    if (path == "name" || labels.contains(parts.back()) || value_in(row.before) == value_in(row.after)) {
      continue;
    }
    is_unchanged_ = false;
    const std::string owner = (*(row.after != nullptr ? row.after : row.before))["owner"];
    const bool is_on_both = owners.before.contains(owner) && owners.after.contains(owner);
    static const std::set<std::string> topology{"exchanges", "queues", "bindings", "policies", "parameters"};
    if (topology.contains(parts.front()) || (!is_on_both && parts.back() != (is_of_a_client ? "name" : "kind"))) {
      continue;
    }
    Location place = row.after != nullptr ? place_of(*row.after, inputs) : Location{};
    // A Spring key that is gone, or is back at its default, is blamed where it stood.
    if (!place.source && row.before != nullptr && (*row.before)["origin"] == "spring") {
      place = place_of(*row.before, inputs);
    }
    changed_by_client_.emplace(is_of_a_client ? parts[1] : "", changed_.size());
    changed_.push_back({is_on_both
                            ? fmt::format("{} goes from {} to {}", path, value_in(row.before), value_in(row.after))
                            : owner + (row.after != nullptr ? " is added" : " is removed"),
                        place});
  }
}

void Systems::blame(Regression& regression, const std::vector<std::string>& clients) const {
  std::vector<std::string> texts;
  for (const std::string& client : clients) {
    Location place;
    for (auto [at, end] = changed_by_client_.equal_range(client); at != end; ++at) {
      const ChangedValue& value = changed_[at->second];
      texts.push_back(value.text);
      // A key that was taken out has no line.
      place = place.source ? place : value.where;
      if (!place.source && std::next(at) == end && clients_.contains(client)) {
        place = clients_.at(client);
      }
    }
    regression.where = regression.where.source ? regression.where : place;
  }
  regression.message += texts.empty() ? "" : " (" + summary::some_of(texts) + ")";
}

void Systems::compare(Changes& changes, const Progress& progress) const {
  if (is_unchanged_) {
    return;
  }
  for (const ChangedValue& value : changed_) {
    changes.differences.push_back(value.text);
  }
  compare_flows(*this, compare_causes(*this, changes, progress), changes, progress);
  const Scenario& scenario = sides_.after.premises.scenario;
  std::vector<std::string> assumed = rests_on(scenario, true);
  for (std::size_t index = 0;
       index < scenario.assumptions.size() && scenario.publishers.size() + scenario.consumers.size() <= 4; ++index) {
    assumed.push_back(scenario.assumptions[index].first + ": " + scenario.assumptions[index].second);
  }
  changes.assumptions.push_back(fmt::format("Both sides are judged by the limits in the old `expect`. {}",
                                            assumed.empty()
                                                ? "`brokersim show` lists the defaults that the runs use."
                                                : fmt::format("The runs assume {}.", fmt::join(assumed, ", "))));
}

}  // namespace brokersim::diff
