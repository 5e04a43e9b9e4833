#include "bindings/arguments.hpp"

#include <algorithm>
#include <stdexcept>

namespace irisfast::bindings {
namespace {

constexpr double kSmallest = 1e-3;

std::string text(py::handle value) { return py::str(value); }

// The name of an attribute. It is made once and kept, since Python looks such a string up the fastest.
template <std::size_t N>
struct Name {
  constexpr Name(const char (&given)[N]) { std::copy_n(given, N, letters); }
  char letters[N];
};

template <Name name>
py::handle interned() {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::handle> kept;
  return kept.call_once_and_store_result([] { return PyUnicode_InternFromString(name.letters); })
      .get_stored();
}

py::object attribute(py::handle value, const char* type, py::handle name) {
  py::object found = py::getattr(value, name, py::none());
  if (found.is_none()) {
    throw std::invalid_argument(std::string("expected ") + type + ", not " + Py_TYPE(value.ptr())->tp_name);
  }
  return found;
}

double field(py::handle value, const char* type, py::handle name, double low = -kFarthestPoint) {
  const double number = py::float_(attribute(value, type, name));
  if (!(number >= low && number <= kFarthestPoint)) {
    require_between(number, low, kFarthestPoint, (type + ("." + text(name))).c_str());
  }
  return number;
}

py::object shape_type(py::handle name) {
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::module_> shapes;
  return shapes.call_once_and_store_result([] { return py::module_::import("irisfast.shapes"); })
      .get_stored()
      .attr(name);
}

}  // namespace

void require(bool holds, std::string_view message) {
  if (!holds) throw std::invalid_argument(std::string(message));
}

void require_between(double value, double low, double high, const char* name) {
  if (value >= low && value <= high) return;
  throw std::invalid_argument(
      text(py::str("{} must be between {:g} and {:g}, not {:g}").format(name, low, high, value)));
}

py::array checked_array(py::handle value, const char* name, const py::dtype& type, int dimensions,
                        bool may_be_empty, bool check_finite) {
  const auto fail = [&](const std::string& cause) { return std::invalid_argument(name + (" " + cause)); };
  py::array array = py::array::ensure(value);
  if (!array) throw fail("must be an array");
  const char kind = array.dtype().kind();
  const bool converts = type.kind() == 'f' && (kind == 'f' || kind == 'i' || kind == 'u');
  const bool is_mask = kind == 'b' && type.kind() == 'u' && type.itemsize() == 1;
  const bool matches = array.dtype().is(type) || array.dtype().equal(type);
  if (!matches && !converts && !is_mask) {
    throw fail("must have dtype " + text(type) + ", not " + text(array.dtype()));
  }
  if (array.ndim() != dimensions) {
    throw fail("must have " + std::to_string(dimensions) + " dimensions, not shape " +
               text(array.attr("shape")));
  }
  if (array.size() == 0 && !may_be_empty) throw fail("is empty: its shape is " + text(array.attr("shape")));
  for (int axis = 0; axis < dimensions; ++axis) {
    if (array.size() > kMaxElements || array.shape(axis) > kMaxElements) {
      throw fail("is too large: the limit is " + std::to_string(kMaxElements) + " elements");
    }
  }
  if (!matches && converts) array = array.attr("astype")(type, "C");
  constexpr int kUsable = int{py::array::c_style} | py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  if ((array.flags() & kUsable) != kUsable) array = array.attr("copy")("C");
  if (check_finite && type.kind() == 'f') {
    // An exponent of all ones marks NaN and infinity.
    const auto all_finite = [&]<class Bits>(Bits exponent) {
      const char* bytes = static_cast<const char*>(array.data());
      const py::ssize_t count = array.size();
      Bits bits, finite = 1;
      for (py::ssize_t i = 0; i < count; ++i) {
        std::memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        finite &= (bits & exponent) != exponent;
      }
      return finite != 0;
    };
    if (!(type.itemsize() == 4 ? all_finite(std::uint32_t{0xff} << 23)
                               : all_finite(std::uint64_t{0x7ff} << 52))) {
      throw fail("contains NaN or infinity");
    }
  }
  return array;
}

void from_python(py::handle value, Ellipse& ellipse) {
  ellipse = {field(value, "Ellipse", interned<"x">()), field(value, "Ellipse", interned<"y">()),
             field(value, "Ellipse", interned<"rx">(), kSmallest),
             field(value, "Ellipse", interned<"ry">(), kSmallest),
             field(value, "Ellipse", interned<"angle">())};
}

void from_python(py::handle value, Lid& lid) {
  lid = {field(value, "Lid", interned<"x">()), field(value, "Lid", interned<"y">()),
         field(value, "Lid", interned<"slope">()), field(value, "Lid", interned<"curvature">())};
}

void from_python(py::handle value, Eyelids& eyelids) {
  from_python(attribute(value, "Eyelids", interned<"upper">()), eyelids.upper);
  from_python(attribute(value, "Eyelids", interned<"lower">()), eyelids.lower);
}

void from_python(py::handle value, Window& window) {
  window = {field(value, "Window", interned<"x">()), field(value, "Window", interned<"y">()),
            field(value, "Window", interned<"step">(), kSmallest)};
}

py::object to_python(const Ellipse& e) {
  return shape_type(interned<"Ellipse">())(e.x, e.y, e.rx, e.ry, e.angle);
}

py::object to_python(const Lid& lid) {
  return shape_type(interned<"Lid">())(lid.x, lid.y, lid.slope, lid.curvature);
}

py::object to_python(const Eyelids& lids) {
  return shape_type(interned<"Eyelids">())(lids.upper, lids.lower);
}

py::object to_python(const Window& window) {
  return shape_type(interned<"Window">())(window.x, window.y, window.step);
}

}  // namespace irisfast::bindings
