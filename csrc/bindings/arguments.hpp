// Checked conversions between Python objects and the core's types. A failed check throws
// std::invalid_argument, which Python sees as irisfast.ArgumentError.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "geometry/shapes.hpp"

namespace irisfast::bindings {

namespace py = pybind11;
using namespace py::literals;

// Keeps every index and pixel count of a plane well inside an int.
inline constexpr py::ssize_t kMaxElements = py::ssize_t{1} << 29;

// Far outside any image, yet small enough for float arithmetic and conversion to int.
inline constexpr double kFarthestPoint = 1e7;

void require(bool holds, std::string_view message);

// Also refuses NaN.
void require_between(double value, double low, double high, const char* name);

// `value` as an aligned C-contiguous array of `dimensions` axes, copied only if it must be.
// A bool array passes for uint8, and any real array is converted to a floating-point type.
py::array checked_array(py::handle value, const char* name, const py::dtype& type, int dimensions,
                        bool may_be_empty, bool check_finite = true);

// An array argument. Keep it alive while its view is in use.
template <class T>
class Input {
 public:
  Input(py::handle value, const char* name, int dimensions = 2, bool may_be_empty = false,
        bool check_finite = true)
      : array_(checked_array(value, name, py::dtype::of<T>(), dimensions, may_be_empty, check_finite)) {}

  const T* data() const { return static_cast<const T*>(array_.data()); }
  std::size_t size() const { return array_.size(); }
  int shape(int axis) const { return static_cast<int>(array_.shape(axis)); }
  View<const T> view() const { return {data(), shape(0), shape(1), shape(1)}; }

 private:
  py::array array_;
};

// A second plane, which must have the shape of `image`.
template <class T = std::uint8_t, class Pixel>
Input<T> shaped_like(const Input<Pixel>& image, py::handle value, const char* name) {
  const Input<T> plane(value, name);
  if (plane.shape(0) == image.shape(0) && plane.shape(1) == image.shape(1)) return plane;
  throw std::invalid_argument(std::string(name) + " must have the shape of image");
}

// A new, uninitialised result. `Stored` is NumPy's type where it differs: Output<uint8_t, bool>.
template <class T, class Stored = T>
struct Output {
  Output(py::ssize_t height, py::ssize_t width) {
    require(height > 0 && width > 0 && height <= kMaxElements / width,
            "the output shape is empty or too large");
    array = py::array_t<Stored>({height, width});
    view = {reinterpret_cast<T*>(array.mutable_data()), static_cast<int>(height), static_cast<int>(width),
            width};
  }

  py::array_t<Stored> array;
  View<T> view;
};

// Runs `work` with the GIL released and returns its result. It must not touch Python objects.
template <class Work>
auto without_gil(Work&& work) {
  py::gil_scoped_release released;
  return work();
}

// Shapes cross as the dataclasses of irisfast.shapes. Those coming in are finite and of sane size.
void from_python(py::handle value, Ellipse& ellipse);
void from_python(py::handle value, Lid& lid);
void from_python(py::handle value, Eyelids& eyelids);
void from_python(py::handle value, Window& window);
py::object to_python(const Ellipse& ellipse);
py::object to_python(const Lid& lid);
py::object to_python(const Eyelids& eyelids);
py::object to_python(const Window& window);

template <class T>
concept Shape = std::is_same_v<T, Ellipse> || std::is_same_v<T, Lid> || std::is_same_v<T, Eyelids> ||
                std::is_same_v<T, Window>;

}  // namespace irisfast::bindings

template <class T>
struct pybind11::detail::type_caster<T, std::enable_if_t<irisfast::bindings::Shape<T>>> {
  PYBIND11_TYPE_CASTER(T, const_name("object"));

  bool load(handle source, bool) {
    irisfast::bindings::from_python(source, value);
    return true;
  }
  static handle cast(const T& shape, return_value_policy, handle) {
    return irisfast::bindings::to_python(shape).release();
  }
};
