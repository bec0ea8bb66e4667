#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "bindings/trace_columns.hpp"
#include "sim/analysis/compare.hpp"
#include "sim/presets/show.hpp"

namespace brokersim::bindings {
namespace {

template <typename Simulate>
std::string without_gil(py::handle progress, Simulate simulate) {
  const py::gil_scoped_release released;
  return to_text(simulate(Heartbeat(progress)));
}

/// A copy, because another thread may be running the original.
Source with_value(Source source, const std::string& path, const std::string& json, const std::string& origin) {
  source.set(parse_path(path, {std::make_shared<const std::string>(origin)}), parse_json(json, origin, false));
  return source;
}

std::string run_plain(const Source& source, py::handle progress) {
  return without_gil(progress, [&](const Heartbeat& beat) { return run(source, {nullptr, beat}); });
}

py::tuple run_traced(const Source& source, py::handle progress) {
  TraceColumns trace;
  const std::string result = without_gil(progress, [&](const Heartbeat& beat) { return run(source, {&trace, beat}); });
  return py::make_tuple(result, trace.release());
}

std::string run_strategies(const Source& source, const std::vector<std::string>& strategies, py::handle progress) {
  return without_gil(progress, [&](const Heartbeat& beat) { return compare_strategies(source, strategies, beat); });
}

std::string run_scenarios(const std::vector<Source>& sources, py::handle progress) {
  return without_gil(progress, [&](const Heartbeat& beat) { return compare_scenarios(sources, beat); });
}

}  // namespace

void register_simulation(py::module_& python_module) {
  py::class_<Source>(python_module, "Source")
      .def_static("from_file", &Source::from_file)
      .def("name",
           [](const Source& source) { return py::bytes(source.document().text_of("name", source.default_name())); })
      .def("definitions_path", &Source::definitions_path)
      .def("with_value", &with_value);
  python_module.def("validate", &validate, py::call_guard<py::gil_scoped_release>());
  python_module.def("show", [](const Source& source) { return to_text(show(source)); });
  python_module.def("listing_of", [](const std::string& shown) { return listing_of(Json::parse(shown)); });
  python_module.def("run", &run_plain);
  python_module.def("run_traced", &run_traced);
  python_module.def("compare_strategies", &run_strategies);
  python_module.def("compare_scenarios", &run_scenarios);
}

}  // namespace brokersim::bindings
