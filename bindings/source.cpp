#include "sim/scenario/source.hpp"

#include <nlohmann/json.hpp>

#include "bindings/module.hpp"
#include "sim/formats/input/packing.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::bindings {
namespace {

/// Scenarios are run and copied without the GIL, so this class takes the GIL whenever it touches its function.
class PythonHandler final : public HandlerFunction {
 public:
  explicit PythonHandler(py::object function) : function_(function.release()) {}

  ~PythonHandler() override {
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(function_.ptr());
    PyGILState_Release(state);
  }

  [[nodiscard]] Reply call(const Call& call) const override {
    const py::gil_scoped_acquire gil;
    const auto [seconds, fails] =
        function_(call.message, call.message_class, call.attempt, to_seconds(call.now)).cast<std::pair<double, bool>>();
    return {std::llround(std::min(seconds, to_seconds(longest_span)) * second), fails};
  }

  [[nodiscard]] py::handle function() const { return function_; }

 private:
  py::handle function_;
};

// Text crosses as bytes, because neither a file's name nor its content need be UTF-8.
py::bytes pickled(const DocumentNode& node) { return packed(node); }

DocumentNode unpickled(py::handle state, FileNames& names) { return unpacked(state.cast<std::string_view>(), names); }

py::tuple state_of(const Source& source) {
  const Source::Parts& parts = source.parts();
  py::dict attachments;
  for (const auto& [name, attachment] : parts.attachments) {
    attachments[py::bytes(name)] = pickled(*attachment);
  }
  py::dict handlers;
  for (const auto& [consumer, handler] : parts.handlers) {
    handlers[py::bytes(consumer)] = dynamic_cast<const PythonHandler&>(*handler).function();
  }
  return py::make_tuple(
      BROKERSIM_VERSION, pickled(parts.document), py::bytes(parts.directory.string()), py::bytes(parts.default_name),
      parts.definitions ? py::object(pickled(*parts.definitions)) : py::none(), attachments, handlers);
}

Source source_from(const py::tuple& state) {
  if (const auto version = state[0].cast<std::string>(); version != BROKERSIM_VERSION) {
    throw InputError("this scenario was pickled by brokersim " + version + ", and this is " BROKERSIM_VERSION);
  }
  FileNames names;
  Source::Parts parts{unpickled(state[1], names), state[2].cast<std::string>(), state[3].cast<std::string>()};
  if (!state[4].is_none()) {
    parts.definitions = std::make_shared<const DocumentNode>(unpickled(state[4], names));
  }
  for (const auto& entry : state[5].cast<py::dict>()) {
    parts.attachments[entry.first.cast<std::string>()] =
        std::make_shared<const DocumentNode>(unpickled(entry.second, names));
  }
  for (const auto& entry : state[6].cast<py::dict>()) {
    parts.handlers[entry.first.cast<std::string>()] = std::make_shared<PythonHandler>(entry.second.cast<py::object>());
  }
  return Source(std::move(parts));
}

/// Changes a copy, because another thread may be running the original.
Source with_value(Source source, const std::string& path, const std::string& json, const std::string& origin) {
  source.set(parse_path(path, {std::make_shared<const std::string>(origin)}), parse_json(json, origin, false));
  return source;
}

Source with_handler(Source source, const std::string& consumer, const py::object& function) {
  source.set_handler(consumer, function.is_none() ? nullptr : std::make_shared<PythonHandler>(function));
  return source;
}

std::vector<std::string> consumers_with_functions(const Source& source) {
  std::vector<std::string> names;
  for (const auto& entry : source.handlers()) {
    names.push_back(entry.first);
  }
  return names;
}

}  // namespace

void register_source(py::module_& python_module) {
  py::class_<Source>(python_module, "Source")
      .def_static("from_file", &Source::from_file)
      .def_static("from_json",
                  [](const std::string& json, const std::string& origin) {
                    return Source(parse_json(json, origin, false), "", "scenario");
                  })
      .def("name",
           [](const Source& source) { return py::bytes(source.document().text_of("name", source.default_name())); })
      .def("inputs", &Source::inputs)
      .def("consumers_with_functions", &consumers_with_functions)
      .def("to_json", [](const Source& source) { return to_text(json_of(source.document_for({}))); })
      .def("text_for",
           [](const Source& source, const std::optional<std::filesystem::path>& file) {
             return scenario_text(source, file.value_or(""));
           })
      .def("with_value", &with_value)
      .def("with_handler", &with_handler)
      .def(py::pickle(&state_of, &source_from));
}

}  // namespace brokersim::bindings
