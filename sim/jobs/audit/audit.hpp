#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/jobs/audit/report.hpp"

namespace brokersim::audit {

struct Request {
  std::filesystem::path path;
  /// The version to judge by; empty for that of the file.
  std::string release;
  /// `quorum`, a version, or both. An item may hold several, with commas between them.
  std::vector<std::string> targets;
  /// The queues that move.
  std::vector<std::string> queues;
  /// Each is `PATH=VALUE`.
  std::vector<std::string> assignments;
};

/// The risks of a file, those of a move to quorum queues or to a later version, or both.
class Audit : Pinned {
 public:
  /// Throws InputError.
  explicit Audit(const Request& request);

  /// Those of the move, if only a move is audited.
  [[nodiscard]] Findings& findings() { return move_ && !file_ ? move_->findings() : risks_; }
  [[nodiscard]] Report report();

 private:
  void audit_plainly(AuditedFile file);

  std::optional<AuditedFile> file_;
  std::optional<IdleBroker> broker_;
  Findings risks_;
  std::optional<Move> move_;
};

}  // namespace brokersim::audit
