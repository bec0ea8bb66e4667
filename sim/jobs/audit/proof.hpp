#pragma once

#include <filesystem>
#include <functional>

#include "sim/formats/output/output_file.hpp"
#include "sim/jobs/audit/finding.hpp"

namespace brokersim::audit {

/// Writes a scenario for each finding, after running it to see that it shows the symptom. An edited file is kept. Sets
/// each finding's `proof` or `no_proof`. Throws InputError if a file cannot be written.
void write_proofs(Findings& findings, const std::filesystem::path& directory,
                  const std::function<Destination(const std::filesystem::path&)>& claim);

}  // namespace brokersim::audit
