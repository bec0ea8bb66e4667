#include "sim/jobs/fix/fix.hpp"

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"

namespace brokersim::bindings {

void register_fix(py::module_& python_module) {
  py::class_<fix::Fix>(python_module, "Fix")
      .def(py::init([](const py::object& subject, std::size_t seeds, const std::optional<std::string>& hunt,
                       const std::string& fail_on, const std::optional<std::filesystem::path>& baseline,
                       const std::string& release) {
        return std::make_unique<fix::Fix>(
            py::isinstance<Source>(subject) ? fix::Subject(subject.cast<Source>())
                                            : fix::read_subject(subject.cast<std::filesystem::path>()),
            fix::Options{seeds,
                         hunt ? std::optional(hunt::read_options(parse_json(*hunt, "hunt", false))) : std::nullopt,
                         fail_on, baseline.value_or(""), release});
      }))
      .def("run",
           [](fix::Fix& job, py::handle progress) {
             const py::gil_scoped_release released;
             job.run(Heartbeat(progress));
           })
      .def("describe", [](const fix::Fix& job) { return to_text(job.describe()); })
      .def("inputs", &fix::Fix::inputs)
      .def("fixed", &fix::Fix::fixed, py::return_value_policy::copy)
      .def("export_text", [](const fix::Fix& job) { return job.text_for({}); });
  python_module.def("summarize_fix", [](const std::string& text) { return fix::summarize(Json::parse(text), false); });
  python_module.def("plan_files", [](const std::string& text) { return fix::plan_files(Json::parse(text)); });
}

}  // namespace brokersim::bindings
