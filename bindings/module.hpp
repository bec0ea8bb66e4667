#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

/// Documents cross to and from Python as JSON text, so Python sees exactly what the command line prints.
namespace brokersim::bindings {

namespace py = pybind11;

void register_output(py::module_& python_module);
void register_audit(py::module_& python_module);
void register_diff(py::module_& python_module);
void register_examples(py::module_& python_module);
void register_source(py::module_& python_module);
void register_experiments(py::module_& python_module);
void register_limit(py::module_& python_module);
void register_fix(py::module_& python_module);
void register_explain(py::module_& python_module);
void register_calibration(py::module_& python_module);
void register_estimate(py::module_& python_module);
void register_session(py::module_& python_module);
void register_real_clients(py::module_& python_module);
void register_simulation(py::module_& python_module);

}  // namespace brokersim::bindings
