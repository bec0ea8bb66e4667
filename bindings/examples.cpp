#include "sim/scenario/examples.hpp"

#include "bindings/module.hpp"
#include "sim/scenario/source.hpp"
#include "sim/scenario/traffic/starter.hpp"

namespace brokersim::bindings {

void register_examples(py::module_& python_module) {
  python_module.def("examples", [] {
    py::list summaries;
    for (const Example& example : examples()) {
      summaries.append(py::make_tuple(example.name, example.summary()));
    }
    return summaries;
  });
  python_module.def("init", [](const std::vector<std::filesystem::path>& files, const std::string& interval) {
    return Source(parse_yaml(traffic::starter_scenario(files, {}, interval), "init()", false), "", "scenario");
  });
  python_module.def("example", [](const std::string& name) {
    return Source(parse_yaml(std::string(find_example(name).text), name), "", std::filesystem::path(name).filename());
  });
}

}  // namespace brokersim::bindings
