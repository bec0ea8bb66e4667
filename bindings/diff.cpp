#include "sim/jobs/diff/diff.hpp"

#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "sim/formats/output/outputs.hpp"
#include "sim/jobs/diff/report.hpp"

namespace brokersim::bindings {

void register_diff(py::module_& python_module) {
  using File = std::filesystem::path;
  python_module.def("diff", [](const File& before, const File& after, const std::string& release,
                               const std::set<std::string>& accepted, const std::optional<File>& proofs,
                               const std::string& options, py::handle progress) {
    const py::gil_scoped_release released;
    diff::Diff job({{before, after}, release, accepted, hunt::read_options(parse_json(options, "diff", false))});
    job.run(Heartbeat(progress));
    if (proofs) {
      Outputs outputs;
      outputs.protect(job.inputs());
      job.write_proofs(*proofs, [&](const File& name) { return outputs.claim(name, "prove"); });
    }
    return to_text(job.describe());
  });
  python_module.def("summarize_diff", [](const std::string& text) { return diff::text_of(Json::parse(text), false); });
  python_module.def("markdown_of_diff", [](const std::string& text) { return diff::markdown_of(Json::parse(text)); });
  python_module.def("sarif_of_diff", [](const std::string& text) { return diff::sarif_of(Json::parse(text)); });
}

}  // namespace brokersim::bindings
