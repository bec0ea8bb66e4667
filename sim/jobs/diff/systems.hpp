#pragma once

#include <map>
#include <set>

#include "sim/jobs/diff/proof.hpp"
#include "sim/jobs/hunt/hunt.hpp"

namespace brokersim::diff {

/// A scenario on one side of the change, ready to be run in parts.
struct Side : Pinned {
  /// Throws InputError.
  explicit Side(Source written);

  /// The index of the publisher, if there is one of that name.
  [[nodiscard]] std::optional<std::size_t> publisher(const std::string& name) const;
  /// The scenario with only these publishers and the consumers that they lead to, under the trial.
  [[nodiscard]] Source source_of(std::set<std::size_t> publishers, hunt::Trial trial,
                                 std::vector<Expectation> expectations) const;

  Source source;
  hunt::Premises premises;
  hunt::System system;
  std::map<std::string, std::size_t> publishers;
  /// By their qualified names.
  std::map<std::string, Account> queues_in_use;
};

/// A value that `show` gives differently after the change.
struct ChangedValue {
  std::string text;
  Location where;
};

/// Two scenarios with clients. Both are judged by the same expectations, so that a change to those hides nothing.
class Systems : Pinned {
 public:
  /// Throws InputError.
  Systems(Both<Source> written, hunt::Options options);

  /// Adds what runs show.
  void compare(Changes& changes, const Progress& progress) const;

  [[nodiscard]] const Both<Side>& sides() const { return sides_; }
  [[nodiscard]] const hunt::Options& options() const { return options_; }
  /// Ends the regression's message with what has changed for these clients, and gives it the place of that.
  void blame(Regression& regression, const std::vector<std::string>& clients) const;

 private:
  void find_changed_values();

  Both<Side> sides_;
  hunt::Options options_;
  std::vector<ChangedValue> changed_;
  /// Values that belong to no client are under the empty name.
  std::multimap<std::string, std::size_t> changed_by_client_;
  std::map<std::string, Location> clients_;
  bool is_unchanged_ = false;
};

/// Hunts both sides, and runs them as they are written. Returns whether a cause of harm is gone.
bool compare_causes(const Systems& systems, Changes& changes, const Progress& progress);
/// Compares what each publisher's messages get to, and how many of them each consumer can take. If the system
/// `is_safer`, a lower capacity with room to spare is the price of that, and no regression.
void compare_flows(const Systems& systems, bool is_safer, Changes& changes, const Progress& progress);

/// Expects no loss, and nothing else.
std::vector<Expectation> only_no_loss();

}  // namespace brokersim::diff
