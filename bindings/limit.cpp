#include "sim/jobs/limit/limit.hpp"

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "sim/jobs/limit/account.hpp"

namespace brokersim::bindings {

void register_limit(py::module_& python_module) {
  py::class_<limit::Limit>(python_module, "Limit")
      .def(py::init([](const Source& source, const std::string& max, const std::string& min, const std::string& low,
                       const std::string& high, std::size_t seeds) {
        return std::make_unique<limit::Limit>(source, limit::Options{max, min, low, high, seeds});
      }))
      .def("run",
           [](limit::Limit& question, std::size_t jobs, py::handle progress) {
             const py::gil_scoped_release released;
             question.run(jobs, Heartbeat(progress));
           })
      .def("describe", [](const limit::Limit& question) { return to_text(question.describe()); });
  python_module.def("summarize_limit", [](const std::string& text) { return limit::summarize(Json::parse(text)); });
  python_module.def("headline_of_limit", [](const std::string& text) { return limit::headline_of(Json::parse(text)); });
  python_module.def("is_sound_limit", [](const std::string& text) { return limit::is_sound(Json::parse(text)); });
}

}  // namespace brokersim::bindings
