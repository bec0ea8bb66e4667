#include "sim/jobs/fix/search.hpp"

#include <set>
#include <span>

namespace brokersim::fix {
namespace {

using remedies::Patch;
using remedies::Setting;
using Depth = Examiner::Depth;

/// A remedy may bring the next cause to light, or raise its number again. This many rounds without a gain end that.
constexpr std::size_t most_idle_rounds = 8;
/// Each costs an examination, so more settings of one kind than this are dropped only in groups.
constexpr std::size_t most_singles = 12;

/// What a setting sets, and where.
std::string identity_of(const Setting& setting) {
  std::string identity;
  for (const remedies::Assignment& assignment : setting.assignments) {
    identity += remedies::to_string(assignment) + "\n";
  }
  return identity;
}

/// What a setting sets and where, without its numbers.
std::string place_of(const Setting& setting) {
  return setting.assignments.empty() || setting.assignments.back().path.size() <= 2
             ? identity_of(setting)
             : to_string(setting.assignments.back().path);
}

bool is_of_a_client(const Setting& setting) {
  return std::ranges::all_of(setting.assignments, [](const remedies::Assignment& assignment) {
    return assignment.path.front() == "publishers" || assignment.path.front() == "consumers";
  });
}

bool is_preferred(const Standing& one, const Standing& other) {
  return one.is_better_than(other) || (!other.is_better_than(one) && one.drawbacks < other.drawbacks);
}

class Search {
 public:
  Search(const Source& source, Examiner& examiner, const Progress& progress)
      : source_(source), examiner_(examiner), progress_(progress) {}

  Repair run() {
    repair_.before = repair_.after = examiner_.examine(source_, Depth::thorough, progress_);
    repair_.examinations = 1;
    std::optional<Repair> last = add_settings();
    prune();
    // One harmful setting can hide the gain of all others in its round.
    if (last && !repair_.after.passes()) {
      last->examinations = repair_.examinations;
      Repair best = std::exchange(repair_, std::move(*last));
      prune();
      if (!repair_.after.is_better_than(best.after)) {
        best.examinations = repair_.examinations;
        repair_ = std::move(best);
      }
    }
    return std::move(repair_);
  }

 private:
  /// Gives nothing if the settings do not make a valid system.
  std::optional<Standing> attempt(const Patch& settings, Depth depth) {
    ++repair_.examinations;
    try {
      return examiner_.examine(patched(source_, settings), depth, progress_);
    } catch (const InputError& error) {
      refusal_ = error.what();
      return std::nullopt;
    }
  }

  /// Adds the fresh settings, without those that contradict the others.
  std::optional<Standing> extend(Patch& settings, std::span<const Setting> fresh) {
    if (fresh.empty()) {
      return std::nullopt;
    }
    Patch all = settings;
    all.insert(all.end(), fresh.begin(), fresh.end());
    if (std::optional<Standing> standing = attempt(all, Depth::thorough)) {
      settings = std::move(all);
      return standing;
    }
    if (fresh.size() == 1) {
      repair_.refusals.push_back(fresh.front().text + " was left out: " + refusal_);
      return std::nullopt;
    }
    std::optional<Standing> first = extend(settings, fresh.first(fresh.size() / 2));
    std::optional<Standing> both = extend(settings, fresh.subspan(fresh.size() / 2));
    return both ? both : first;
  }

  /// Keeps the best version, and gives the last if that is another. A round that gains nothing is still built on, since
  /// a loss often becomes a failure before it is cured.
  std::optional<Repair> add_settings() {
    Patch settings;
    std::set<std::string> tried;
    Standing standing = repair_.before;
    for (std::size_t idle = 0; !standing.passes() && idle < most_idle_rounds; ++idle) {
      Patch fresh = standing.offered;
      std::erase_if(fresh, [&](const Setting& setting) { return !tried.insert(identity_of(setting)).second; });
      std::optional<Standing> next = extend(settings, fresh);
      if (!next) {
        break;
      }
      standing = std::move(*next);
      if (standing.is_better_than(repair_.after)) {
        repair_.after = standing;
        repair_.settings = settings;
        idle = 0;
      }
    }
    if (settings.size() == repair_.settings.size()) {
      return std::nullopt;
    }
    return Repair{.before = repair_.before, .after = standing, .settings = settings, .refusals = repair_.refusals};
  }

  // One setting may have been needed only for the sake of another.
  void prune() {
    for (std::size_t earlier = 0; earlier != repair_.settings.size();) {
      earlier = repair_.settings.size();
      drop_settings();
    }
  }

  /// Drops the settings that `is_chosen` picks if the system does as well without them. Otherwise gives what the
  /// remedies then ask for.
  template <typename Predicate>
  std::optional<Patch> drop(Depth depth, Predicate is_chosen) {
    Patch kept;
    Patch chosen;
    for (const Setting& setting : repair_.settings) {
      (is_chosen(setting) ? chosen : kept).push_back(setting);
    }
    if (chosen.empty()) {
      return std::nullopt;
    }
    // Only a pass can be compared with what a quick examination finds.
    std::optional<Standing> standing =
        kept.empty() ? repair_.before : attempt(kept, repair_.after.passes() ? depth : Depth::thorough);
    if (!standing || is_preferred(repair_.after, *standing)) {
      return standing ? std::move(standing->offered) : Patch{};
    }
    repair_.after = std::move(*standing);
    repair_.settings = std::move(kept);
    repair_.dropped.insert(repair_.dropped.end(), chosen.begin(), chosen.end());
    return std::nullopt;
  }

  void drop_kind(const std::string& kind, const Patch& members) {
    const bool are_many = members.size() > most_singles;
    const auto is_member = [&](const Setting& setting) { return setting.kind() == kind; };
    const std::optional<Patch> asked = drop(are_many ? Depth::thorough : Depth::quick, is_member);
    if (!asked || members.size() == 1) {
      return;
    }
    if (!are_many) {
      for (const Setting& member : members) {
        drop(Depth::quick, [own = identity_of(member)](const Setting& each) { return identity_of(each) == own; });
      }
      return;
    }
    repair_.is_minimal = false;
    std::set<std::string> needed;
    std::ranges::transform(*asked, std::inserter(needed, needed.end()), place_of);
    const auto is_spare = [&](const Setting& each) { return is_member(each) && !needed.contains(place_of(each)); };
    if (!std::ranges::all_of(members, is_spare)) {
      drop(Depth::quick, is_spare);
    }
  }

  // Of two settings that each suffice, the one that is tried first goes. So the costly ones come first.
  void drop_settings() {
    std::map<std::tuple<bool, bool, std::string>, Patch> kinds;
    for (const Setting& setting : repair_.settings) {
      kinds[{!setting.parks, !setting.needs_new_queue, setting.kind()}].push_back(setting);
    }
    repair_.is_minimal = true;
    for (const auto& [rank, members] : kinds) {
      drop_kind(std::get<std::string>(rank), members);
    }
  }

  const Source& source_;
  Examiner& examiner_;
  const Progress& progress_;
  Repair repair_;
  std::string refusal_;
};

}  // namespace

bool Standing::is_better_than(const Standing& other) const {
  return std::tuple(!passes(), other.checks_passed, harm, stuck, problems.size()) <
         std::tuple(!other.passes(), checks_passed, other.harm, other.stuck, other.problems.size());
}

// The clients come last, because imported traffic is worked out anew for the first client after each other change.
Source patched(Source source, const Patch& settings) {
  for (const bool are_clients : {false, true}) {
    for (const Setting& setting : settings) {
      if (is_of_a_client(setting) == are_clients) {
        remedies::apply(setting, source);
      }
    }
  }
  return source;
}

Repair search(const Source& source, Examiner& examiner, const Progress& progress) {
  return Search(source, examiner, progress).run();
}

}  // namespace brokersim::fix
