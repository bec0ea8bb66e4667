#include <nlohmann/json.hpp>

#include "sim/results/run.hpp"
#include "sim/results/summary.hpp"
#include "tests/fuzz/input.hpp"

namespace {

using namespace brokersim;

struct LongEnough {};

/// The fuzzer must not open whatever path it makes up.
bool names_a_file(const DocumentNode& node) {
  return node.key == "definitions" || node.key == "profile" || node.key == "spring_config" || node.key == "file" ||
         std::any_of(node.items.begin(), node.items.end(), names_a_file);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    DocumentNode document = fuzz::document_of(data, size);
    if (!names_a_file(document)) {
      const Source source(std::move(document), "", "fuzz");
      summarize(run(source, {.progress = [](double /*done*/) { throw LongEnough{}; }}));
    }
  } catch (const LongEnough&) {
    // Progress is first reported after a few thousand events.
  } catch (const UserError&) {
    // The right answer to most inputs. Any other exception is a finding.
  }
  return 0;
}
