#include "bindings/module.hpp"

#include "sim/formats/input/error.hpp"

namespace brokersim::bindings {
namespace {

void register_errors(py::module_& python_module) {
  static const py::handle type = PyErr_NewExceptionWithDoc("brokersim.InputError", "A mistake in a scenario or a step.",
                                                           PyExc_ValueError, nullptr);
  python_module.attr("InputError") = type;
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const UserError& error) {
      // The message may hold the name of a file, which need not be UTF-8.
      py::set_error(type, py::bytes(error.what()).attr("decode")("utf-8", "replace"));
    }
  });
}

}  // namespace
}  // namespace brokersim::bindings

PYBIND11_MODULE(_core, python_module) {
  python_module.attr("version") = BROKERSIM_VERSION;
  brokersim::bindings::register_errors(python_module);
  brokersim::bindings::register_output(python_module);
  brokersim::bindings::register_source(python_module);
  brokersim::bindings::register_experiments(python_module);
  brokersim::bindings::register_audit(python_module);
  brokersim::bindings::register_diff(python_module);
  brokersim::bindings::register_limit(python_module);
  brokersim::bindings::register_fix(python_module);
  brokersim::bindings::register_examples(python_module);
  brokersim::bindings::register_explain(python_module);
  brokersim::bindings::register_calibration(python_module);
  brokersim::bindings::register_session(python_module);
  brokersim::bindings::register_simulation(python_module);
  brokersim::bindings::register_estimate(python_module);
  brokersim::bindings::register_real_clients(python_module);
}
