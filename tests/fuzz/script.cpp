#include "sim/jobs/script/script.hpp"

#include "tests/fuzz/input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace brokersim;
  try {
    to_text(play_script(fuzz::document_of(data, size)));
  } catch (const UserError&) {
    // The right answer to most inputs. Any other exception is a finding.
  }
  return 0;
}
