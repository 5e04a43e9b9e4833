// Functions whose signature and docstring in help() are those of their stub in irisfast/_core.
#pragma once

#include <string_view>

#include "bindings/arguments.hpp"

namespace irisfast::bindings {

// Of a function or of "Class.member". cmake/docstrings.py writes this function.
const char* docstring(std::string_view name);

// Like module.def. pybind11's own signature is left out, because it calls every array `object`.
template <class... Rest>
void def_documented(py::module_& module, const char* name, Rest&&... rest) {
  py::options options;
  options.disable_function_signatures();
  module.def(name, std::forward<Rest>(rest)..., docstring(name));
}

}  // namespace irisfast::bindings
