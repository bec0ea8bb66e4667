#include "sim/jobs/hunt/judge.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "sim/results/harm.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim::hunt {
namespace {

struct GivenUp {};

/// Takes the verdict in a result apart.
class VerdictReader {
 public:
  VerdictReader(const Scenario& scenario, const Json& result)
      : expectations_(*scenario.expectations), result_(result), checks_(result["expect"]["checks"]) {}

  Verdict read() {
    for (const Json& objection : result_["verdict"]["objections"]) {
      const auto& kind = objection["kind"].get_ref<const std::string&>();
      if (objection["undecided"] == true) {
        verdict_.doubt = verdict_.doubt.empty() ? objection["text"].get<std::string>() : verdict_.doubt;
      } else if (kind == "lost" || kind == "failed") {
        add_casualties(kind);
      } else if (kind == "expectation") {
        add_unmet(objection["text"]);
      } else {
        add_other(objection);
      }
    }
    for (std::size_t index = 0; index < expectations_.size(); ++index) {
      verdict_.passed.push_back(checks_[index]["passed"]);
    }
    return std::move(verdict_);
  }

 private:
  /// Null if no check has this text under the key.
  [[nodiscard]] const Json* check_with(const char* key, const std::string& text) const {
    const auto found =
        std::find_if(checks_.begin(), checks_.end(), [&](const Json& check) { return check.value(key, "") == text; });
    return found != checks_.end() ? &*found : nullptr;
  }

  static Breach failing(const Json* check, Breach::Kind kind, std::string cause) {
    Breach breach{.kind = kind, .cause = std::move(cause)};
    if (check != nullptr) {
      const Json& actual = (*check)["actual"];
      breach.check = (*check)["path"];
      breach.expected = (*check)["expected"];
      breach.actual = actual.is_string() ? actual.get<std::string>() : actual.dump();
    }
    return breach;
  }

  void add(Breach breach) {
    if (verdict_.find(breach) == nullptr) {
      verdict_.breaches.push_back(std::move(breach));
    }
  }

  /// Adds a breach for each cause that `counts` accepts. Returns whether there was any.
  template <typename Counts>
  bool add_causes(const Json* check, Counts counts) {
    bool has_any = false;
    for (const Json& cause : result_["causes"]) {
      if (counts(cause)) {
        const auto& example = cause["example"].get_ref<const std::string&>();
        Breach breach = failing(check, cause["fate"] == "lost" ? Breach::Kind::lost : Breach::Kind::failed,
                                cause["cause"].get<std::string>());
        breach.meaning = cause["meaning"];
        breach.prevented_by = cause["prevented_by"];
        breach.patch = remedies::patch_from(cause["patch"]);
        breach.weakness =
            breach.patch.empty() ? breach.prevented_by : to_string(breach.patch.front().assignments.back().path);
        breach.subject = cause["example_queue"];
        breach.publisher = example.substr(0, example.rfind('/'));
        add(std::move(breach));
        has_any = true;
      }
    }
    return has_any;
  }

  /// A cause that `expect` allows is to blame only if all are allowed, and their sum is too much.
  void add_casualties(const std::string& fate) {
    const Json* check = check_with("path", "messages." + fate);
    const auto has_fate = [&](const Json& cause) { return cause["fate"] == fate; };
    const auto is_forbidden = [&](const Json& cause) {
      const Json* own = check_with("path", fate + "_by_cause." + cause["cause"].get<std::string>());
      return has_fate(cause) && (own == nullptr || (*own)["passed"] == false);
    };
    if (!add_causes(check, is_forbidden)) {
      add_causes(check, has_fate);
    }
  }

  void add_unmet(const std::string& text) {
    for (std::size_t index = 0; index < expectations_.size(); ++index) {
      const Json& check = checks_[index];
      if (check["passed"] == true || !text.starts_with(check["path"].get<std::string>() + " ")) {
        continue;
      }
      const Path path = full_path(expectations_[index].path, result_);
      const bool is_harm = counts_harm(path) && is_exceeded(expectations_[index], check["actual"]);
      const Json& messages = result_["messages"];
      const auto is_counted = [&](const Json& cause) {
        const std::string fate = cause["fate"];
        const bool had_confirmed =
            fate == "lost" && path == Path{"messages", "confirmed_lost"} &&
            cause["count"] > messages["lost"].get<std::uint64_t>() - messages["confirmed_lost"].get<std::uint64_t>();
        return had_confirmed || path == Path{fate + "_by_cause", cause["cause"]};
      };
      if (!is_harm || !add_causes(&check, is_counted)) {
        add(failing(&check, is_harm ? Breach::Kind::excess : Breach::Kind::shortfall, check["path"]));
      }
      return;
    }
    add({.kind = Breach::Kind::shortfall, .cause = "expectation", .meaning = text});
  }

  void add_other(const Json& objection) {
    const std::string kind = objection["kind"];
    // Stuck messages are how a stall or a livelock shows, and no second finding.
    if (std::exchange(is_jammed_, is_jammed_ || kind == "stalled" || kind == "livelock") && kind == "stuck") {
      return;
    }
    // Nor is the departure of the client that a stall names.
    const Json& all = result_["verdict"]["objections"];
    if (kind == "client_gone" && std::any_of(all.begin(), all.end(), [&](const Json& other) {
          return other["kind"] == "stalled" && other["subject"] == objection["subject"];
        })) {
      return;
    }
    Breach breach = failing(check_with("why", objection["text"]),
                            kind == "unmodelled" ? Breach::Kind::excess : Breach::Kind::jam, kind);
    breach.meaning = objection["text"];
    breach.subject = objection["subject"];
    add(std::move(breach));
  }

  const std::vector<Expectation>& expectations_;
  const Json& result_;
  const Json& checks_;
  Verdict verdict_;
  bool is_jammed_ = false;
};

}  // namespace

std::string without_names(std::string_view text) {
  struct Form {
    std::string_view start;
    std::string_view end;
    std::string_view general;
  };
  constexpr std::array forms{Form{"publishers[\"", "\"]", "publishers.*"}, Form{"consumers[\"", "\"]", "consumers.*"},
                             Form{"publishers.", ".", "publishers.*."}, Form{"consumers.", ".", "consumers.*."},
                             Form{" '", "'", " '*'"}};
  std::string general;
  while (!text.empty()) {
    const auto* form = std::find_if(forms.begin(), forms.end(), [&](const Form& each) {
      return text.starts_with(each.start) && text.find(each.end, each.start.size()) != std::string_view::npos;
    });
    general += form != forms.end() ? form->general : text.substr(0, 1);
    text.remove_prefix(form != forms.end() ? text.find(form->end, form->start.size()) + form->end.size() : 1);
  }
  return general;
}

// A stall has no remedy to identify its family by, so its reason is used.
Breach::Family Breach::family() const {
  std::string mark = patch.empty() ? without_names(cause == "stalled" ? meaning : prevented_by) : patch.front().kind();
  std::erase_if(mark, [](char letter) { return letter == ',' || (letter >= '0' && letter <= '9'); });
  return {kind, without_names(cause), std::move(mark)};
}

std::string Breach::mark_of_remedy() const {
  std::set<std::string> kinds;
  for (const remedies::Setting& setting : patch) {
    kinds.insert(setting.kind());
  }
  return std::accumulate(kinds.begin(), kinds.end(), patch.empty() ? without_names(prevented_by) : "");
}

bool Breach::is_of(const Expectation& expectation) const {
  const std::string path = to_string(expectation.path);
  return check == path || check == "messages." + path;
}

const Breach* Verdict::find(const Breach& like) const {
  const auto found = std::find_if(breaches.begin(), breaches.end(),
                                  [&](const Breach& breach) { return breach.identity() == like.identity(); });
  return found != breaches.end() ? &*found : nullptr;
}

const Breach* Verdict::find_related(const Breach& like) const {
  if (const Breach* same = find(like)) {
    return same;
  }
  const auto found = std::find_if(breaches.begin(), breaches.end(),
                                  [family = like.family()](const Breach& breach) { return breach.family() == family; });
  return found != breaches.end() ? &*found : nullptr;
}

Judge::Judge(Scenario base) : base_(std::move(base)) {
  World unrun(base_);
  detail_ = detail_for_expectations(unrun);
}

Verdict Judge::run_to_learn_effort(const Trial& trial, const Progress& beat, const Observer& observer) {
  std::uint64_t beats = 1;
  const Progress counting = [&](double part) {
    ++beats;
    beat(part);
  };
  Verdict verdict = run(trial, counting, observer);
  usual_effort_ = {beats, std::max<std::uint64_t>(verdict.produced, 1)};
  return verdict;
}

std::uint64_t Judge::most_beats_for(const Trial& trial) const {
  constexpr std::uint64_t least_beats = 250;
  constexpr std::uint64_t slack = 30;
  if (!usual_effort_) {
    return core::unlimited;
  }
  const std::uint64_t messages = trial.counts.empty() ? usual_effort_->messages : total_of(trial.counts);
  return least_beats + slack * usual_effort_->beats * messages / usual_effort_->messages;
}

Verdict Judge::run(const Trial& trial, const Progress& beat, const Observer& observer) const {
  const Scenario scenario = scenario_for(base_, trial);
  try {
    World world(scenario, observer.trace);
    const Progress counting = [&beat, left = most_beats_for(trial)](double /*part*/) mutable {
      beat(0);
      if (left-- == 0) {
        throw GivenUp{};
      }
    };
    const Json result = run_and_judge(world, {.detail = detail_, .progress = std::cref(counting)});
    Verdict verdict = VerdictReader(scenario, result).read();
    verdict.is_drained = world.outcome() == Outcome::drained;
    verdict.produced = world.cluster().ledger().totals().produced;
    for (const Fault& fault : world.faults()) {
      verdict.met_a_message |= !fault.caught().is_empty();
    }
    if (observer.inspect) {
      observer.inspect(world);
    }
    return verdict;
  } catch (const GivenUp&) {
    return {.doubt = "messages were still in progress when the run was given up", .is_given_up = true};
  } catch (const std::logic_error& error) {
    return {.breaches = {{.kind = Breach::Kind::internal_error, .cause = "internal_error", .meaning = error.what()}}};
  }
}

}  // namespace brokersim::hunt
