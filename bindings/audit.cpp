#include "sim/jobs/audit/audit.hpp"

#include "bindings/module.hpp"

namespace brokersim::bindings {

void register_audit(py::module_& python_module) {
  using Texts = std::vector<std::string>;
  python_module.def(
      "audit",
      [](const std::filesystem::path& path, const std::string& release, const Texts& targets, const Texts& queues,
         const Texts& assignments) {
        audit::Audit job({path, release, targets, queues, assignments});
        const audit::Report report = job.report();
        return std::tuple(json_text_of(report), text_of(report, false),
                          !audit::reaches(report.findings, audit::Severity::high));
      },
      py::call_guard<py::gil_scoped_release>());
}

}  // namespace brokersim::bindings
