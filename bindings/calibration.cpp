#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "sim/jobs/calibration/calibrate.hpp"

namespace brokersim::bindings {
namespace {

std::string calibrate_file(const std::filesystem::path& measurements,
                           const std::optional<std::filesystem::path>& profile, bool check_only, py::handle progress) {
  const py::gil_scoped_release released;
  return to_text(calibration::calibrate({measurements, profile.value_or(""), check_only, Heartbeat(progress)}));
}

}  // namespace

void register_calibration(py::module_& python_module) {
  python_module.def("calibrate", &calibrate_file);
  python_module.def("summarize_calibration",
                    [](const std::string& report) { return calibration::summarize(Json::parse(report)); });
  python_module.def("profile_of", [](const std::string& report) { return to_text(Json::parse(report).at("profile")); });
}

}  // namespace brokersim::bindings
