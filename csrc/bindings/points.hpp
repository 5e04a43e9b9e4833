// Weighted boundary points, to and from Python.
#pragma once

#include <vector>

#include "bindings/arguments.hpp"
#include "geometry/fit.hpp"

namespace irisfast::bindings {

// From an Nx2 array of (x, y), and N weights or None.
std::vector<Sample> to_samples(py::handle points, py::handle weights);

// (points, weights)
py::tuple from_samples(const std::vector<Sample>& samples);

template <class T>
py::object shape_or_none(const std::optional<T>& shape) {
  return shape ? to_python(*shape) : py::none();
}

}  // namespace irisfast::bindings
