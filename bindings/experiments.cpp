#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "sim/hunt/account.hpp"
#include "sim/hunt/hunt.hpp"
#include "sim/sweep/sweep.hpp"
#include "sim/sweep/tables.hpp"

namespace brokersim::bindings {
namespace {

/// Each axis is a path and a JSON list.
Sweep plan_sweep(const Source& source, const std::vector<std::pair<std::string, std::string>>& axes, std::size_t seeds,
                 const std::vector<std::string>& metrics, const std::string& maximize, const std::string& minimize) {
  SweepOptions options{.seeds = seeds, .metrics = metrics, .maximize = maximize, .minimize = minimize};
  for (const auto& [path, values] : axes) {
    Node list = parse_json(values, "sweep over " + path, false);
    options.axes.push_back({path, std::move(list.items), list.where});
  }
  const py::gil_scoped_release released;
  return {source, std::move(options)};
}

py::dict pieces_of_sweep(const std::string& sweep) {
  using py::literals::operator""_a;
  const SweepText text = sweep_text(Json::parse(sweep));
  return py::dict("heading"_a = text.heading, "verdict"_a = text.verdict, "rows"_a = text.rows,
                  "legend"_a = text.legend, "troubles"_a = text.troubles);
}

void register_sweep(py::module_& python_module) {
  py::class_<Sweep>(python_module, "Sweep")
      .def(py::init(&plan_sweep))
      .def("size", &Sweep::size)
      .def("inputs", &Sweep::inputs)
      .def("run",
           [](Sweep& sweep, std::size_t first, std::size_t last, std::size_t jobs, py::handle progress) {
             const py::gil_scoped_release released;
             sweep.run(first, last, jobs, Heartbeat(progress));
           })
      .def("give",
           [](const Sweep& sweep, std::size_t first, std::size_t last) { return to_text(sweep.give(first, last)); })
      .def("take",
           [](Sweep& sweep, std::size_t first, const std::string& runs) { sweep.take(first, Json::parse(runs)); })
      .def("fail", &Sweep::fail)
      .def("describe", [](const Sweep& sweep) { return to_text(describe(sweep.study())); });
  python_module.def("summarize_sweep", [](const std::string& sweep) { return summarize_sweep(Json::parse(sweep)); });
  python_module.def("summarize_seeded", [](const std::string& runs) { return summarize_seeded(Json::parse(runs)); });
  python_module.def("sweep_csv", [](const std::string& sweep) { return sweep_csv(Json::parse(sweep)); });
  python_module.def("sweep_text", &pieces_of_sweep);
}

void register_hunt(py::module_& python_module) {
  py::class_<hunt::Hunt>(python_module, "Hunt")
      .def(py::init([](const Source& source, const std::string& options) {
        return std::make_unique<hunt::Hunt>(source, hunt::read_options(parse_json(options, "hunt", false)));
      }))
      .def("run",
           [](hunt::Hunt& search, py::handle progress) {
             const py::gil_scoped_release released;
             search.run(Heartbeat(progress));
           })
      .def("sources",
           [](const hunt::Hunt& search) {
             std::vector<Source> sources;
             for (const hunt::Finding& finding : search.findings()) {
               sources.push_back(search.source_of(finding));
             }
             return sources;
           })
      .def("describe", [](const hunt::Hunt& search) { return to_text(search.describe()); });
  python_module.def("summarize_hunt", [](const std::string& text) { return hunt::account_of(Json::parse(text)); });
}

}  // namespace

void register_experiments(py::module_& python_module) {
  register_sweep(python_module);
  register_hunt(python_module);
}

}  // namespace brokersim::bindings
