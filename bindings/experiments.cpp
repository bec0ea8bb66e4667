#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "sim/jobs/hunt/account.hpp"
#include "sim/jobs/hunt/hunt.hpp"
#include "sim/jobs/sweep/comparison_text.hpp"
#include "sim/jobs/sweep/sweep.hpp"
#include "sim/jobs/sweep/tables.hpp"

namespace brokersim::bindings {
namespace {

/// Each axis is a path and a JSON list.
Sweep plan_sweep(const Source& source, const std::vector<std::pair<std::string, std::string>>& axes, std::size_t seeds,
                 const std::vector<std::string>& metrics, const std::string& maximize, const std::string& minimize) {
  SweepOptions options{.seeds = seeds, .metrics = metrics, .maximize = maximize, .minimize = minimize};
  for (const auto& [path, values] : axes) {
    DocumentNode list = parse_json(values, "sweep over " + path, false);
    options.axes.push_back({path, std::move(list.items), list.where});
  }
  const py::gil_scoped_release released;
  return {source, std::move(options)};
}

/// Returns the findings of a sweep or a comparison as a dict.
py::dict pieces_of(const std::string& text) {
  using py::literals::operator""_a;
  const Json document = Json::parse(text);
  const Findings found = document.contains("cells") ? sweep_findings(document) : comparison_findings(document);
  return py::dict("news"_a = found.news, "is_sound"_a = found.is_sound, "recommendation"_a = found.recommendation,
                  "has_choice"_a = found.has_choice, "rows"_a = found.rows, "verdicts"_a = found.verdicts,
                  "legend"_a = found.legend, "troubles"_a = found.troubles, "assumed"_a = found.assumed,
                  "notes"_a = found.notes);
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
  python_module.def("summarize_comparison",
                    [](const std::string& runs) { return summarize_comparison(Json::parse(runs)); });
  python_module.def("sweep_csv", [](const std::string& sweep) { return sweep_csv(Json::parse(sweep)); });
  python_module.def("findings_of", &pieces_of);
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
