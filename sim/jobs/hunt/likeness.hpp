#pragma once

#include "sim/jobs/hunt/system.hpp"

namespace brokersim::hunt {

/// Tells which slices are of one kind. Only keys known to be names are ignored, so an unknown key sets slices apart.
class Likeness {
 public:
  struct Portrait {
    /// This text is the same for slices that differ only in their names.
    std::string exact;
    /// This text is also the same if rates, counts, sizes and handler times lie between the same powers of four.
    std::string rough;
    /// The seconds of work and the messages that arrive each second, which tell the busiest slice of a kind.
    std::pair<double, double> strain;
  };

  /// `source` is what the system was read from.
  Likeness(const System& system, const Source& source);

  /// `marked` are queues of the slice's focus that count as unlike the others.
  [[nodiscard]] Portrait of(const Slice& slice, const std::set<Account>& marked = {}) const;

 private:
  class Painter;

  const System& system_;
  /// The scenario's document, with the clients' presets applied.
  DocumentNode document_;
  std::map<std::string, const DocumentNode*> clients_;
  std::map<std::string, const DocumentNode*> downstreams_;
  /// What `expect` says of a client, a queue or a downstream, by its list and its name.
  std::map<std::pair<std::string, std::string>, std::string> expected_;
};

}  // namespace brokersim::hunt
