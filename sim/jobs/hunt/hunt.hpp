#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "sim/jobs/hunt/finding.hpp"
#include "sim/jobs/hunt/premises.hpp"
#include "sim/jobs/hunt/search.hpp"

namespace brokersim::hunt {

/// How the schedules ended. Each schedule counts once.
struct Tally {
  struct Undecided {
    /// The number of the schedule, and of its search.
    std::pair<std::uint64_t, std::size_t> place;
    Trial trial;
    std::string doubt;
  };

  std::uint64_t passed = 0;
  std::uint64_t breached = 0;
  std::uint64_t undecided = 0;
  /// The schedules that passed and whose faults met no message.
  std::uint64_t met_nothing = 0;
  std::uint64_t lightened = 0;
  std::map<FaultKind, std::uint64_t> by_kind;
  std::map<FaultKind, Time> longest_by_kind;
  std::optional<Undecided> first_undecided;
  /// For each search, the number of its schedules that had faults.
  std::vector<std::uint64_t> by_search;
  /// The causes of the harm that was set aside because it happens without any fault.
  std::set<std::string> set_aside;

  void count(const Played& played, std::uint64_t number, std::size_t search);
};

/// All sightings of one family of breaches.
struct Sightings {
  struct Example {
    /// The best example has the lowest rank: its search's role, its schedule's number, its search.
    std::tuple<Search::Role, std::uint64_t, std::size_t> rank;
    Finding finding;
  };

  Finding finding;
  /// The best for each number of faults. What one fault does to a slice may take more in the whole system.
  std::map<std::size_t, Example> examples;
  std::uint64_t schedules = 0;
  /// The indexes of the paths that have the breach, and of the paths that are of the same kind as one of those.
  std::set<std::size_t> paths;
  std::set<std::size_t> alike_paths;
  /// For each sighting in a slice of several paths, the paths that it may have been on.
  std::set<std::vector<std::size_t>> suspects;
  /// The words of each remedy that has no patch, and the patches of all the others in one.
  std::set<std::string> advice;
  remedies::Patch patch;

  /// The paths that have the breach, and each group of suspects that contains none of those paths.
  [[nodiscard]] std::set<std::size_t> places() const;
};

/// A search of a whole system for faults that make its verdict fail. Its result is the same at any number of threads.
class Hunt : Pinned {
 public:
  /// Throws InputError.
  Hunt(const Source& source, Options options);

  /// Call this only once. If `progress` throws, what was found by then is kept.
  void run(const Progress& progress);

  /// The gravest finding comes first, then the smallest. Each is followed by those that its remedy prevents.
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] Source source_of(const Finding& finding) const;
  /// What `hunt --json` prints.
  [[nodiscard]] Json describe() const;

 private:
  void rehearse(const Progress& progress);
  void index_paths();
  [[nodiscard]] std::vector<std::uint64_t> budgets() const;
  void search(const Progress& progress);
  /// Number 0 is the run without faults.
  void record(std::size_t search, std::uint64_t number, const Search::Outcome& outcome);
  void locate(const Search& search, const Breach& breach, bool is_sized, Sightings& sightings) const;
  void shrink_all(const Progress& progress);
  [[nodiscard]] std::vector<const Sightings*> ranked() const;

  // In describe.cpp.
  class Describer;

  /// The fault kinds that the user chose; empty if the choice was left to the hunt.
  std::vector<FaultKind> chosen_kinds_;
  Options options_;
  Premises premises_;
  std::optional<System> system_;
  std::vector<Slice> paths_;
  /// The indexes of the paths that each client or queue is on, by its name.
  std::map<std::string, std::set<std::size_t>> paths_by_name_;
  std::deque<Search> searches_;
  std::uint64_t budget_ = 0;
  bool is_complete_ = false;

  std::mutex mutex_;
  Tally tally_;
  std::map<Breach::Family, Sightings> sightings_;
  /// The causes of the breaches that happened on a slice, and not in the scenario that was written for them.
  std::vector<std::string> unrepeated_;
};

}  // namespace brokersim::hunt
