#pragma once

#include "sim/jobs/hunt/system.hpp"

namespace brokersim::hunt {

/// Tells which slices are of one kind. It leaves out what it knows to be a name, and so a key that it has never heard
/// of sets slices apart.
class Likeness {
 public:
  struct Portrait {
    /// The same for slices that differ only in their names.
    std::string exact;
    /// The same also if their rates, counts, sizes and handler times lie between the same powers of four.
    std::string rough;
    /// To find the busiest of a kind: the seconds of work that arrive in a second, and the messages.
    std::pair<double, double> strain;
  };

  /// `source` is what the system was read from.
  Likeness(const System& system, const Source& source);

  /// `marked` are queues of its focus that count as unlike the others.
  [[nodiscard]] Portrait of(const Slice& slice, const std::set<Account>& marked = {}) const;

 private:
  class Painter;

  const System& system_;
  /// With what the clients' presets say.
  DocumentNode document_;
  std::map<std::string, const DocumentNode*> clients_;
  std::map<std::string, const DocumentNode*> downstreams_;
  /// What `expect` says of a client, a queue or a downstream, by its list and its name.
  std::map<std::pair<std::string, std::string>, std::string> expected_;
};

}  // namespace brokersim::hunt
