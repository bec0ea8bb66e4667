#include "sim/jobs/explain/explain.hpp"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/explain/biographer.hpp"
#include "sim/jobs/explain/narration.hpp"
#include "sim/jobs/explain/standing.hpp"
#include "sim/results/names.hpp"
#include "sim/results/result.hpp"

namespace brokersim {
namespace {

MessageName parse_message_name(const Scenario& scenario, const std::string& text) {
  std::vector<std::string> publishers;
  for (const PublisherSpec& publisher : scenario.publishers) {
    publishers.push_back(publisher.name);
  }
  if (publishers.empty()) {
    throw InputError(fmt::format("there is no message '{}', as the scenario has no publisher", text));
  }
  const std::size_t slash = text.rfind('/');
  const char* end = text.data() + text.size();
  std::uint64_t number = 0;
  if (slash == std::string::npos || std::from_chars(text.data() + slash + 1, end, number).ptr != end || number == 0) {
    throw InputError(
        fmt::format("'{}' is not the name of a message. That is its publisher and a number from 1, such as "
                    "{}/1",
                    text, publishers.front()));
  }
  const std::string publisher = text.substr(0, slash);
  const auto found = std::find(publishers.begin(), publishers.end(), publisher);
  if (found == publishers.end()) {
    throw InputError(fmt::format("there is no message '{}', as no publisher is called '{}'. {}", text, publisher,
                                 suggestion(publisher, publishers)));
  }
  return {static_cast<std::int32_t>(found - publishers.begin()), number};
}

[[noreturn]] void refuse_unproduced(const World& world, const MessageName& name) {
  const Publisher& publisher = world.publishers()[static_cast<std::size_t>(name.publisher)];
  const std::uint64_t issued = publisher.workload().issued();
  throw InputError(fmt::format("{}/{} was not produced: {}", publisher.name(), name.number,
                               name.number <= issued ? "its publisher was down when it should have sent it"
                               : issued == 0         ? "its publisher produced nothing in this run"
                                             : fmt::format("the last in this run is {}/{}", publisher.name(), issued)));
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json describe_fate(World& world, const Biography& life, const DebtFate& debt_fate) {
  const Debt& debt = debt_fate.debt;
  const bool is_handed_on = debt_fate.is_handed_on;
  const DebtFate shown = is_handed_on ? DebtFate{} : debt_fate;
  const Standing standing =
      is_handed_on ? Standing{"it was passed on to other queues"} : standing_of(world, life, shown);
  return {{"queue", world.cluster().ledger().names().queues[debt.account]},
          {"fate", is_handed_on                                             ? "handed_on"
                   : shown.fate == Fate::processed && !life.was_processed() ? "acked"
                                                                            : name_of(shown.fate)},
          {"motion", text_or_null(name_of(shown.whereabouts.state))},
          {"cause", text_or_null(text_of(shown.cause).name)},
          {"why", standing.why},
          {"trigger", text_or_null(shown.trigger)},
          {"changed_by", text_or_null(standing.remedy)},
          {"patch", remedies::json_of(standing.patch)}};
}

/// The settings that would spare a consumer a repeated call, each followed by ", or ".
std::string remedies_for_repeat(const Scenario& scenario, const ConsumerSpec& spec) {
  const std::string path = to_string(Path{"consumers", spec.name});
  return (spec.on_stop == OnStop::close && is_stopped_by(scenario.faults, spec.name)
              ? path + ".on_stop: finish_call, or "
              : "") +
         (spec.deduplicate != Deduplication::durable ? path + ".deduplicate: durable, or " : "");
}

Json describe_duplicates(World& world, const Biography& life) {
  std::map<std::pair<Account, Repeat>, std::uint64_t> counts;
  std::map<Account, std::string> remedies;
  for (const auto& [what, count] : life.counts()) {
    if (what.repeat) {
      counts[{what.account, *what.repeat}] += count;
    }
    // Deduplication knows only of calls that finished.
    if (what.event == Event::failed_after_effect) {
      remedies[what.account] = "";
    } else if ((what.event == Event::processed || what.event == Event::processed_onward) &&
               std::cmp_less(what.consumer, world.consumers().size())) {
      const ConsumerSpec& spec = world.consumers()[static_cast<std::size_t>(what.consumer)].spec();
      if (std::string text = remedies_for_repeat(world.scenario(), spec); !text.empty()) {
        remedies.try_emplace(what.account, std::move(text));
      }
    }
  }
  Json duplicates = Json::array();
  for (const auto& [key, count] : counts) {
    duplicates.push_back({{"queue", world.cluster().ledger().names().queues[key.first]},
                          {"cause", name_of(key.second)},
                          {"count", count},
                          {"why", reason_for(key.second)},
                          {"changed_by", remedies[key.first] + "a handler whose effect is idempotent"}});
  }
  return duplicates;
}

}  // namespace

Json describe_story(World& world, const Biography& life) {
  const Ledger& ledger = world.cluster().ledger();
  const Biography::Ending& ending = *life.ending();
  const Biography::Facts& facts = ending.facts;
  Json story{{"format_version", format_version},     {"name", world.scenario().name},
             {"seed", world.scenario().seed},        {"message", ledger.name_of(facts.kind, facts.number)},
             {"class", ledger.class_of(facts.kind)}, {"confirmed", facts.is_confirmed}};
  story.update(describe_fate(world, life, ending.worst));
  story["left_at_seconds"] = ending.worst.fate == Fate::pending ? Json(to_seconds(world.length())) : Json();
  story["queues"] = Json::array();
  for (const DebtFate& debt_fate : ending.debts) {
    story["queues"].push_back(describe_fate(world, life, debt_fate));
  }
  story["duplicates"] = describe_duplicates(world, life);
  add_steps(story, world, life);
  return story;
}

Json explain(const Source& source, const std::vector<std::string>& messages,
             const std::function<void(double)>& progress) {
  Json stories = Json::array();
  if (messages.empty()) {
    return stories;
  }
  const Scenario scenario = read_scenario(source);
  std::vector<MessageName> names;
  names.reserve(messages.size());
  for (const std::string& message : messages) {
    names.push_back(parse_message_name(scenario, message));
  }

  struct AllDecided : std::exception {};
  Biographer biographer(names);
  World world(scenario, &biographer);
  const auto came_to_harm = [&](const MessageName& name) {
    const auto& ending = biographer.life_of(name).ending();
    return ending && std::ranges::any_of(ending->debts, [](const DebtFate& debt) { return debt.fate >= Fate::failed; });
  };
  try {
    world.run([&](double fraction) {
      // The numbers of a remedy come from the whole run.
      if (biographer.is_done() && std::ranges::none_of(names, came_to_harm)) {
        throw AllDecided();
      }
      if (progress) {
        progress(fraction);
      }
    });
  } catch (const AllDecided&) {
    // The rest of the run cannot change these stories.
  }

  for (const MessageName& name : names) {
    if (!biographer.life_of(name).ending()) {
      refuse_unproduced(world, name);
    }
    stories.push_back(describe_story(world, biographer.life_of(name)));
  }
  return stories;
}

std::vector<std::string> examples_in(const Json& result) {
  std::vector<std::string> messages;
  const auto add = [&](const std::string& message) {
    if (!message.empty() && std::find(messages.begin(), messages.end(), message) == messages.end()) {
      messages.push_back(message);
    }
  };
  for (const Json& cause : result["causes"]) {
    add(cause["example"]);
  }
  add(result["looping"]["message"]);
  if (result["messages"]["stuck"] != 0) {
    add(result["oldest_unfinished"]["message"]);
  }
  return messages;
}

}  // namespace brokersim
