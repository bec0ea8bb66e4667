#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "bindings/trace_columns.hpp"
#include "sim/jobs/show/show.hpp"
#include "sim/jobs/sweep/seeded_comparison.hpp"
#include "sim/results/run.hpp"

namespace brokersim::bindings {
namespace {

template <typename Simulate>
std::string without_gil(py::handle progress, Simulate simulate) {
  const py::gil_scoped_release released;
  return to_text(simulate(Heartbeat(progress)));
}

std::string run_plain(const Source& source, py::handle progress) {
  return without_gil(progress, [&](const Heartbeat& beat) { return run(source, {nullptr, beat}); });
}

py::tuple run_traced(const Source& source, py::handle progress) {
  TraceColumns trace;
  const std::string result = without_gil(progress, [&](const Heartbeat& beat) { return run(source, {&trace, beat}); });
  return py::make_tuple(result, trace.release());
}

std::string run_comparison(const std::vector<Source>& sources,
                           const std::optional<std::vector<std::string>>& strategies, std::size_t seeds,
                           std::size_t jobs, py::handle progress) {
  const CompareOptions options{strategies.value_or(std::vector<std::string>{}), !strategies, seeds, jobs};
  return without_gil(progress, [&](const Heartbeat& beat) { return compare_over_seeds(sources, options, beat); });
}

}  // namespace

void register_simulation(py::module_& python_module) {
  python_module.def("validate", &validate, py::call_guard<py::gil_scoped_release>());
  python_module.def("show", [](const Source& source) { return to_text(show(source)); });
  python_module.def("listing_of", [](const std::string& shown) { return listing_of(Json::parse(shown)); });
  python_module.def("run", &run_plain);
  python_module.def("run_traced", &run_traced);
  python_module.def("compare", &run_comparison);
}

}  // namespace brokersim::bindings
