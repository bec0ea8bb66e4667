#include "sim/jobs/explain/explain.hpp"

#include <nlohmann/json.hpp>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"

namespace brokersim::bindings {
namespace {

std::vector<std::string> stories_of(const Source& source, const std::vector<std::string>& messages,
                                    py::handle progress) {
  const py::gil_scoped_release released;
  std::vector<std::string> stories;
  for (const Json& story : explain(source, messages, Heartbeat(progress))) {
    stories.push_back(to_text(story));
  }
  return stories;
}

}  // namespace

void register_explain(py::module_& python_module) {
  python_module.def("explain", &stories_of);
  python_module.def("examples_in", [](const std::string& result) { return examples_in(Json::parse(result)); });
  python_module.def("tell", [](const std::string& story) { return tell(Json::parse(story)); });
}

}  // namespace brokersim::bindings
