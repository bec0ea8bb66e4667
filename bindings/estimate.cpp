#include "sim/jobs/estimate/estimate.hpp"

#include <nlohmann/json.hpp>

#include "bindings/module.hpp"

namespace brokersim::bindings {

void register_estimate(py::module_& python_module) {
  python_module.def(
      "estimate", [](const Source& source) { return to_text(theory::estimate(source)); },
      py::call_guard<py::gil_scoped_release>());
  python_module.def("summarize_estimate",
                    [](const std::string& text) { return theory::summarize_estimate(Json::parse(text)); });
}

}  // namespace brokersim::bindings
