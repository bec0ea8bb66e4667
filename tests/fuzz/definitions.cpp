#include "sim/scenario/definitions.hpp"

#include "sim/jobs/audit/import_screen.hpp"
#include "sim/jobs/audit/report.hpp"
#include "sim/scenario/traffic/placeholder.hpp"
#include "sim/scenario/wrappings.hpp"
#include "tests/fuzz/input.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace brokersim;
  try {
    DocumentNode definitions = fuzz::document_of(data, size);
    definitions = unwrap_definitions({definitions}).value_or(definitions);
    audit::screen_import(definitions, {});
    definitions = as_on_the_broker(std::move(definitions));
    audit::AuditedFile file{read_topology(&definitions, nullptr), {}, {"fuzz.json"}};
    choose_version(file.broker, file.topology, file.notes);
    const audit::IdleBroker broker(file.topology, file.broker);
    const audit::Findings findings = audit::find_risks(broker);
    audit::text_of({file, findings, {}}, true);
    audit::json_text_of({file, findings, {}});
    traffic::placeholder_load(traffic::Router(file.topology, file.broker));
  } catch (const UserError&) {
    // The right answer to most inputs. Any other exception is a finding.
  }
  return 0;
}
