// The part of a hunt that says what it covered, what it tried and what it found.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/hunt/hunt.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::hunt {
namespace {

Json describe_tally(const Tally& tally) {
  Json kinds = Json::object();
  Json untried = Json::array();
  for (std::size_t index = 0; index < fault_names().size(); ++index) {
    if (const auto kind = static_cast<FaultKind>(index); tally.by_kind.contains(kind)) {
      kinds[name_of(kind)] = {{"schedules", tally.by_kind.at(kind)},
                              {"longest", time_text(tally.longest_by_kind.at(kind))}};
    } else if (victim_of(kind) != Victim::program) {
      untried.push_back(name_of(kind));
    }
  }
  return object_of(
      {{"schedules", tally.passed + tally.breached + tally.undecided},
       {"passed", tally.passed},
       {"breached", tally.breached},
       {"undecided", tally.undecided},
       {"met_nothing", tally.met_nothing},
       {"lightened", tally.lightened},
       {"first_undecided", tally.first_undecided ? json_of(faults_node(tally.first_undecided->trial.faults)) : Json()},
       {"kinds", std::move(kinds)},
       {"not_tried", std::move(untried)}});
}

}  // namespace

class Hunt::Describer {
 public:
  explicit Describer(const Hunt& hunt) : hunt_(hunt), scenario_(hunt.premises_.scenario) {}

  Json describe() {
    Json found = Json::array();
    for (const Sightings* sightings : hunt_.ranked()) {
      found.push_back(describe_finding(*sightings));
    }
    Json coverage = hunt_.system_ ? describe_coverage() : Json();
    collect_doubts();
    const Stage* whole = hunt_.searches_.empty() ? nullptr : hunt_.searches_.front().stage();
    Json tried = describe_tally(hunt_.tally_);
    append(tried, {{"budget", hunt_.budget_},
                   {"messages", whole != nullptr ? total_of(whole->full_load().counts) : 0},
                   {"publishers", scenario_.publishers.size()},
                   {"consumers", scenario_.consumers.size()},
                   {"max_faults", hunt_.options_.max_faults},
                   {"max_downtime", time_text(hunt_.options_.max_downtime)}});
    Json assumed = Json::object();
    for (const auto& [path, value] : scenario_.assumptions) {
      append(assumed, path, value);
    }
    const char* status = !found.empty() ? "fail" : doubts_.empty() && hunt_.is_complete_ ? "pass" : "undecided";
    Json described = object_of({{"format_version", format_version},
                                {"name", scenario_.name},
                                {"seed", scenario_.seed},
                                {"complete", hunt_.is_complete_},
                                {"verdict", object_of({{"status", status}, {"doubts", doubts_}})},
                                {"expect", json_of(expect_node(*scenario_.expectations))},
                                {"findings", std::move(found)},
                                {"coverage", std::move(coverage)},
                                {"tried", std::move(tried)},
                                {"assumed", std::move(assumed)},
                                {"notes", notes()}});
    add_rests_on(described, rests_on(scenario_, true));
    return described;
  }

 private:
  [[nodiscard]] Json describe_path(std::size_t place) const {
    const System& system = *hunt_.system_;
    const Slice& path = hunt_.paths_[place];
    // The queues are listed in the order in which a message gets to them.
    std::vector<std::string> queues;
    std::set<Account> left = path.focus;
    for (const Reach::Route& route : system.reach(*path.publishers.begin()).routes) {
      for (std::size_t index = 0; index < route.targets.size() && !left.empty(); ++index) {
        if (left.erase(route.targets[index].account) > 0) {
          queues.push_back(system.name_of(route.targets[index].account));
        }
      }
    }
    return object_of({{"publisher", scenario_.publishers[*path.publishers.begin()].name},
                      {"queues", queues},
                      {"consumers", system.consumer_names(path.focus)}});
  }

  template <typename Places>
  [[nodiscard]] Json describe_paths(const Places& places) const {
    Json paths = Json::array();
    for (const std::size_t place : places) {
      paths.push_back(describe_path(place));
    }
    return paths;
  }

  /// The shrunk example needs little. This has its settings for all places and all the schedules that need the like.
  [[nodiscard]] remedies::Patch whole_patch(const Breach& breach) const {
    remedies::Patch seen;
    for (const auto& [family, sightings] : hunt_.sightings_) {
      if (sightings.finding.breach.mark_of_remedy() == breach.mark_of_remedy()) {
        remedies::merge(seen, sightings.finding.breach.patch);
        remedies::merge(seen, sightings.patch);
      }
    }
    std::erase_if(seen, [&](const remedies::Setting& setting) {
      return std::ranges::find(breach.patch, setting.kind(), &remedies::Setting::kind) == breach.patch.end();
    });
    // Schedules end in any order on several threads.
    std::ranges::sort(seen, {}, &remedies::Setting::text);
    remedies::Patch patch = breach.patch;
    remedies::merge(patch, seen);
    return patch;
  }

  Json describe_finding(const Sightings& sightings) {
    constexpr std::array kind_names{"internal_error", "lost", "failed", "jam", "excess", "shortfall"};
    const Finding& finding = sightings.finding;
    const Breach& breach = finding.breach;
    const std::set<std::size_t> paths = sightings.places();
    std::set<std::size_t> alike = sightings.alike_paths;
    std::erase_if(alike, [&](std::size_t path) { return paths.contains(path); });
    std::set<std::string> others = sightings.advice;
    others.erase(breach.prevented_by);
    const std::string remedy = breach.mark_of_remedy();
    fixes_ += remedy.empty() || std::exchange(latest_remedy_, remedy) != remedy ? 1 : 0;
    const remedies::Patch patch = whole_patch(breach);
    return object_of(
        {{"kind", kind_names.at(static_cast<std::size_t>(breach.kind))},
         {"cause", breach.cause},
         {"meaning", breach.meaning},
         {"prevented_by", patch.empty() ? breach.prevented_by : remedies::Remedy{patch}.words()},
         {"patch", remedies::json_of(patch)},
         {"likewise", others},
         {"fix", fixes_},
         {"check", object_of({{"path", breach.check}, {"expected", breach.expected}, {"actual", breach.actual}})},
         {"paths", describe_paths(paths)},
         {"alike_paths", describe_paths(alike)},
         {"schedules", sightings.schedules},
         {"shrunk", finding.is_shrunk},
         {"messages", finding.messages},
         {"duration", time_text(finding.trial.duration)},
         {"faults", json_of(faults_node(finding.trial.faults))}});
  }

  /// Why the search did not test its paths; empty if it did.
  [[nodiscard]] std::string shortcoming_of(std::size_t index) const {
    const Search& search = hunt_.searches_[index];
    if (search.stage() != nullptr && !search.can_be_tested()) {
      return "";
    }
    if (hunt_.tally_.by_search[index] == 0) {
      return "the hunt ended first";
    }
    // The queue that the publisher sends to must get messages. The path's other queues may be for faults alone.
    const System& system = *hunt_.system_;
    const Slice& slice = search.plan().slice;
    const std::set<Reach::Hop>& hops = system.reach(*slice.publishers.begin()).hops;
    const bool is_taken = slice.focus.empty() || std::any_of(hops.begin(), hops.end(), [&](const Reach::Hop& hop) {
                            return hop.from == unrouted && slice.focus.contains(hop.to) &&
                                   search.stage()->full_load().moments->queues().contains(system.name_of(hop.to));
                          });
    return is_taken ? "" : "no message went that way within `duration`";
  }

  void add_limits(const Search& search, Json& limits) {
    constexpr std::array standings{"reached", "out_of_reach", "untested"};
    for (std::size_t index = 0; index < search.limits().size(); ++index) {
      const Limit& limit = search.limits()[index];
      const Limit::Standing standing = search.standings()[index];
      if (limit.kind == Limit::Kind::none) {
        continue;
      }
      const std::string queue = limit.queue != unrouted ? hunt_.system_->name_of(limit.queue) : "";
      limits.push_back(object_of({{"setting", limit.setting},
                                  {"queue", queue},
                                  {"paths", search.plan().paths.size()},
                                  {"standing", standings.at(static_cast<std::size_t>(standing))}}));
      if (standing == Limit::Standing::untested) {
        untested_limits_.push_back(limit.setting + (queue.empty() ? "" : " of queue '" + queue + "'"));
      }
    }
  }

  Json describe_coverage() {
    std::map<Search::Role, std::size_t> roles;
    std::vector<std::size_t> idle;
    std::map<std::string, std::vector<std::size_t>> untested;
    Json limits = Json::array();
    for (std::size_t index = 0; index < hunt_.searches_.size(); ++index) {
      const Search& search = hunt_.searches_[index];
      const std::vector<std::size_t>& paths = search.plan().paths;
      ++roles[search.plan().role];
      add_limits(search, limits);
      if (paths.empty()) {
        continue;
      }
      if (search.stage() != nullptr && search.stage()->calm().verdict.produced == 0) {
        idle.insert(idle.end(), paths.begin(), paths.end());
      } else if (const std::string why = shortcoming_of(index); !why.empty()) {
        untested[why].insert(untested[why].end(), paths.begin(), paths.end());
      }
    }
    Json untested_paths = Json::array();
    for (const auto& [why, paths] : untested) {
      doubts_.push_back(
          fmt::format("{} of {} paths went untested, as {}", grouped(paths.size()), grouped(hunt_.paths_.size()), why));
      for (Json& path : describe_paths(paths)) {
        untested_paths.push_back(std::move(path));
      }
    }
    return object_of({{"paths", hunt_.paths_.size()},
                      {"kinds_of_path", roles[Search::Role::path]},
                      {"variants", roles[Search::Role::variant]},
                      {"kinds_of_junction", roles[Search::Role::junction]},
                      {"idle_paths", describe_paths(idle)},
                      {"untested_paths", std::move(untested_paths)},
                      {"queues_on_no_path", queues_on_no_path()},
                      {"limits", std::move(limits)}});
  }

  [[nodiscard]] std::vector<std::string> queues_on_no_path() const {
    std::set<Account> left = hunt_.system_->whole().queues;
    for (const Slice& path : hunt_.paths_) {
      std::for_each(path.focus.begin(), path.focus.end(), [&](Account account) { left.erase(account); });
    }
    // Users do not see an exchange's store as a queue.
    std::erase_if(left, [&](Account account) {
      const core::Queue& queue = hunt_.system_->queue(account);
      return queue.vhost().find_queue(queue.name()) != &queue;
    });
    std::vector<std::string> names;
    std::transform(left.begin(), left.end(), std::back_inserter(names),
                   [&](Account account) { return hunt_.system_->name_of(account); });
    return names;
  }

  void collect_doubts() {
    if (const auto& first = hunt_.tally_.first_undecided) {
      const std::uint64_t count = hunt_.tally_.undecided;
      doubts_.push_back(fmt::format("{} undecided: {}",
                                    count == 1 ? "1 schedule was" : grouped(count) + " schedules were", first->doubt));
    }
    if (!untested_limits_.empty()) {
      doubts_.push_back(fmt::format(
          "{}{} went untested, as reaching it takes too large a run or the hunt ended first", untested_limits_.front(),
          untested_limits_.size() > 1 ? fmt::format(", like {} more limits,", untested_limits_.size() - 1) : ""));
    }
    if (const std::vector<std::string>& causes = hunt_.premises_.own_causes;
        !causes.empty() && hunt_.sightings_.empty() && hunt_.chosen_kinds_.empty()) {
      doubts_.push_back("the scenario fails by " + causes.front() +
                        " under its own faults, which no schedule repeated");
    }
    for (const std::string& cause : hunt_.unrepeated_) {
      doubts_.push_back(cause + " happened in a part of the system by itself, and could not be repeated in the whole");
    }
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> notes = hunt_.premises_.notes;
    const auto is_found = [&](const std::string& cause) {
      return std::any_of(hunt_.sightings_.begin(), hunt_.sightings_.end(),
                         [&](const auto& entry) { return entry.second.finding.breach.cause == cause; });
    };
    for (const std::string& cause : hunt_.premises_.own_causes) {
      if (hunt_.is_complete_ && !is_found(cause)) {
        notes.push_back("As it is written, the scenario fails by " + cause + ", which these schedules did not repeat.");
      }
    }
    for (const std::string& cause : hunt_.tally_.set_aside) {
      notes.push_back("Set aside, because another load or a longer run brings it about without any fault: " + cause +
                      ".");
    }
    for (const Topology::Unmodelled& item : scenario_.topology.unmodelled) {
      notes.push_back("Not modelled: " + item.kind + " '" + item.name + "': " + item.effect);
    }
    return notes;
  }

  const Hunt& hunt_;
  const Scenario& scenario_;
  /// Why a hunt without findings is no pass. Each is a sentence without its full stop.
  std::vector<std::string> doubts_;
  std::vector<std::string> untested_limits_;
  std::size_t fixes_ = 0;
  std::string latest_remedy_;
};

Json Hunt::describe() const { return Describer(*this).describe(); }

}  // namespace brokersim::hunt
