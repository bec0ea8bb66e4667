#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "sim/formats/output/json.hpp"
#include "sim/formats/output/output_file.hpp"
#include "sim/jobs/audit/audited_file.hpp"
#include "sim/jobs/diff/changes.hpp"
#include "sim/jobs/hunt/options.hpp"
#include "sim/world/world.hpp"

namespace brokersim::diff {

struct Request {
  Both<std::filesystem::path> paths;
  /// The version to judge both sides by; empty for those of the files.
  std::string release;
  std::set<std::string> accepted;
  hunt::Options hunt;
};

/// What a change to an export or a scenario makes worse.
class Diff : Pinned {
 public:
  /// Throws InputError.
  explicit Diff(Request request);

  /// Both files, and those that they name.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  /// Call this only once. Throws InputError.
  void run(const Progress& progress);
  /// Writes the two scenarios of each regression. Throws InputError.
  void write_proofs(const std::filesystem::path& directory,
                    const std::function<Destination(const std::filesystem::path&)>& claim);
  /// What `diff --json` prints; docs/reference/diff.md describes it.
  [[nodiscard]] Json describe() const;

 private:
  [[nodiscard]] Json describe(const Regression& regression) const;

  Request request_;
  Both<audit::GivenFile> given_;
  Both<audit::AuditedFile> files_;
  Changes changes_;
  std::filesystem::path proof_directory_;
};

}  // namespace brokersim::diff
