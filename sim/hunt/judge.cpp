#include "sim/hunt/judge.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "sim/analysis/verdict.hpp"
#include "sim/input/scalars.hpp"

namespace brokersim::hunt {
namespace {

struct GivenUp {};

/// Whether a failed check has too much of something bad. More time would not mend that, unlike a shortfall.
bool shows_harm(const Path& path, const Json& actual, const Expectation* expectation) {
  static const std::set<std::string> harms{"lost",       "failed",    "stuck",         "confirmed_lost",
                                           "unmodelled", "reordered", "dead_lettered", "duplicates"};
  if (!actual.is_number() || (!harms.contains(path.back()) && !path.front().ends_with("_by_cause"))) {
    return false;
  }
  constexpr double largest = std::numeric_limits<double>::max();
  return expectation == nullptr ||
         actual.get<double>() > (expectation->value ? read_number(*expectation->value, -largest, largest)
                                                    : expectation->max.value_or(largest));
}

/// The causes that a check on lost or failed messages is known to have counted.
std::vector<Breach> by_cause(const Breach& failure, const Path& path, const Json& result) {
  const Json& messages = result["messages"];
  std::vector<Breach> breaches;
  for (const Json& cause : result["causes"]) {
    const std::string fate = cause["fate"];
    const bool had_confirmed =
        fate == "lost" && path == Path{"messages", "confirmed_lost"} &&
        cause["count"] > messages["lost"].get<std::uint64_t>() - messages["confirmed_lost"].get<std::uint64_t>();
    if (had_confirmed || path == Path{"messages", fate} || path == Path{fate + "_by_cause", cause["cause"]}) {
      Breach& breach = breaches.emplace_back(failure);
      breach.kind = fate == "lost" ? Breach::Kind::lost : Breach::Kind::failed;
      breach.cause = cause["cause"];
      breach.meaning = cause["meaning"];
      breach.prevented_by = cause["prevented_by"];
    }
  }
  return breaches.empty() ? std::vector{failure} : breaches;
}

std::string why_jammed(const World& world) {
  return world.waits().empty() ? "" : world.waits().front().who + ": " + world.waits().front().what;
}

std::vector<Breach> breaches_of(const Json& check, const Expectation* expectation, const Json& result,
                                const World& world) {
  const Json& actual = check["actual"];
  const Path path = parse_path(check["path"], {});
  Breach failure{.kind = Breach::Kind::shortfall,
                 .cause = check["path"],
                 .check = check["path"],
                 .expected = check["expected"],
                 .actual = actual.is_string() ? actual.get<std::string>() : actual.dump()};
  const bool is_jammed = world.outcome() == Outcome::stalled || world.outcome() == Outcome::livelock;
  const bool is_harm = shows_harm(path, actual, expectation);
  if ((is_jammed && path == Path{"outcome"}) || (is_harm && path == Path{"messages", "stuck"})) {
    failure.kind = Breach::Kind::jam;
    failure.cause = is_jammed ? result["outcome"].get<std::string>() : "stuck";
    failure.meaning = why_jammed(world);
  } else if (is_harm) {
    failure.kind = Breach::Kind::excess;
    return by_cause(failure, path, result);
  }
  return {failure};
}

}  // namespace

const Breach* Verdict::find(const Breach& like) const {
  const auto found = std::find_if(breaches.begin(), breaches.end(),
                                  [&](const Breach& breach) { return breach.identity() == like.identity(); });
  return found != breaches.end() ? &*found : nullptr;
}

Judge::Judge(const Scenario& scenario) {
  World unrun(scenario);
  detail_ = detail_for_expectations(unrun);
}

Verdict Judge::run(const Scenario& scenario, const Progress& beat, TraceSink* trace) const {
  try {
    World world(scenario, trace);
    std::uint64_t beats = 0;
    world.run([&](double /*part*/) {
      beat(0);
      if (++beats > most_beats_) {
        throw GivenUp{};
      }
    });
    return assess(world);
  } catch (const GivenUp&) {
    return {.is_undecided = true, .met_a_message = true};
  } catch (const std::logic_error& error) {
    return {.breaches = {{.kind = Breach::Kind::internal_error, .cause = "internal_error", .meaning = error.what()}}};
  }
}

Verdict Judge::assess(World& world) const {
  const Json result = describe_world(world, detail_);
  const Json& messages = result["messages"];
  const bool is_late = world.outcome() == Outcome::time_limit &&
                       (messages["moving"] != 0 || !std::all_of(world.publishers().begin(), world.publishers().end(),
                                                                std::mem_fn(&Publisher::is_done)));
  Verdict verdict{.is_undecided = is_late || messages["produced"] == 0,
                  .is_drained = world.outcome() == Outcome::drained,
                  .length = world.length()};
  for (const Fault& fault : world.faults()) {
    verdict.met_a_message |= fault.caught().publishes + fault.caught().queued + fault.caught().deliveries > 0;
  }
  const std::vector<Expectation>& expectations = *world.scenario().expectations;
  const Json checked = check_expectations(world.scenario(), result);
  const Json& checks = checked["checks"];
  for (std::size_t index = 0; index < checks.size(); ++index) {
    const bool is_written = index < expectations.size();
    if (is_written) {
      verdict.passed.push_back(checks[index]["passed"]);
    }
    if (checks[index]["passed"] == true) {
      continue;
    }
    for (Breach& breach : breaches_of(checks[index], is_written ? &expectations[index] : nullptr, result, world)) {
      if (verdict.find(breach) == nullptr && !(verdict.is_undecided && breach.kind == Breach::Kind::shortfall)) {
        verdict.breaches.push_back(std::move(breach));
      }
    }
  }
  return verdict;
}

}  // namespace brokersim::hunt
