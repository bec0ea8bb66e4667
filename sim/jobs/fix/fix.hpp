#pragma once

#include <variant>

#include "sim/jobs/fix/examiner.hpp"

namespace brokersim::fix {

inline constexpr std::size_t usual_seeds = 3;
inline constexpr std::size_t most_seeds = 1000;

struct Options {
  /// These two are for a scenario. No seeds means the usual number.
  std::size_t seeds = 0;
  std::optional<hunt::Options> hunt;
  /// The others are for an export, and may be empty: the least severity to fix, a baseline, and a RabbitMQ version.
  std::string fail_on;
  std::filesystem::path baseline;
  std::string release;
};

/// A scenario, or the file of an export.
using Subject = std::variant<Source, audit::GivenFile>;

/// Every function here throws InputError.
Subject read_subject(const std::filesystem::path& path);

/// The settings that make a system pass, checked by judging it again, and how to apply them.
class Fix : Pinned {
 public:
  Fix(const Subject& subject, const Options& options);

  /// Call this once, before anything but `inputs`.
  void run(const Progress& progress);

  /// The files that it reads, except a scenario's own.
  [[nodiscard]] const std::vector<std::filesystem::path>& inputs() const { return inputs_; }
  /// What `fix --json` prints.
  [[nodiscard]] const Json& describe() const { return description_; }
  /// Null for an export.
  [[nodiscard]] const Source* fixed() const { return is_export_ ? nullptr : &fixed_; }
  /// The fixed scenario or export, as it should be written to `file`.
  [[nodiscard]] std::string text_for(const std::filesystem::path& file) const;

 private:
  Fix(const Subject& subject, const Options& options, std::optional<audit::AuditedFile> file);

  bool is_export_;
  Source source_;
  Source fixed_;
  std::string name_;
  Json checks_;
  std::vector<std::filesystem::path> inputs_;
  std::unique_ptr<Examiner> examiner_;
  Json description_;
  Json fixed_export_;
};

/// Puts a description into words. With `has_plan_files`, it leaves the details to those.
std::string summarize(const Json& description, bool has_plan_files);
/// The texts of what there is to apply, by the names of their files. The names are always the same.
std::map<std::string, std::string> plan_files(const Json& description);
inline constexpr std::array plan_file_names{"apply.sh", "undo.sh", "changed.json", "migration.yaml",
                                            "clients.properties"};

}  // namespace brokersim::fix
