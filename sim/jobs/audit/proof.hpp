#pragma once

#include <filesystem>
#include <functional>

#include "sim/formats/output/output_file.hpp"
#include "sim/jobs/audit/finding.hpp"

namespace brokersim::audit {

/// The text of the experiment's scenario. Its description begins with the claim.
std::string scenario_for(const std::string& name, const std::string& claim, const Survey& survey,
                         const Experiment& plan);
/// A file name without its ending. A hash of the id keeps apart names that differ only in case, in unsafe characters
/// or beyond the length limit.
std::string file_stem_for(const std::string& rule, std::string object, const std::string& id);

/// These throw InputError.
void make_directory(const std::filesystem::path& directory);
/// Returns false, and writes nothing, if the file is there with the user's changes.
bool write_unless_edited(const Destination& file, const std::string& text);

/// Writes a scenario for each finding, after running it to see that it shows the symptom. An edited file is kept. Sets
/// each finding's `proof` or `no_proof`. Throws InputError if a file cannot be written.
void write_proofs(Findings& findings, const std::filesystem::path& directory,
                  const std::function<Destination(const std::filesystem::path&)>& claim);

}  // namespace brokersim::audit
