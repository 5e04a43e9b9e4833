#include "svdd/svdd.hpp"

#include "bindings/documented.hpp"

namespace irisfast::bindings {
namespace {

using std::uint8_t;

constexpr double kLargest = 1e30;  // finite in single precision, with room for sums

struct SphereArguments {
  SphereArguments(py::handle given_vectors, py::handle given_multipliers, double gamma, double offset)
      : vectors(given_vectors, "vectors"),
        multipliers(given_multipliers, "multipliers", 1),
        sphere{vectors.view(), multipliers.data(), gamma, offset} {
    require(multipliers.shape(0) == vectors.shape(0), "there must be one multiplier for each vector");
    require_between(gamma, 0, kLargest, "gamma");
    require_between(offset, -kLargest, kLargest, "offset");
  }

  Input<double> vectors, multipliers;
  Sphere sphere;
};

template <class Kernel>
py::array_t<float> feature_planes(py::handle image, int radius, int count, Kernel kernel) {
  const Input<uint8_t> in(image, "image");
  require_between(radius, 1, kMaxMomentRadius, "radius");
  // Writing is most of the work, and NumPy's own arrays would split each store over two cache lines.
  py::array_t<float> room(count * in.size() + kWidestVector);
  float* const out =
      room.mutable_data() + -reinterpret_cast<std::uintptr_t>(room.data()) % kWidestVector / sizeof(float);
  without_gil([&] { kernel(in.view(), radius, out); });
  return py::array_t<float>({count, in.shape(0), in.shape(1)}, out, room);
}

template <class T, class Kernel>
py::array_t<float> decide(py::handle rows, const Sphere& sphere, Kernel kernel) {
  const Input<T> in(rows, "rows", 2, true, false);
  require(in.shape(1) == sphere.vectors.width, "rows and vectors must have the same number of columns");
  py::array_t<float> values(in.shape(0));
  float* const out = values.mutable_data();
  require(without_gil([&] { return kernel(sphere, in.view(), out); }), "rows contains NaN or infinity");
  return values;
}

}  // namespace

void bind_svdd(py::module_ module) {
  module.attr("MOST_MOMENT_RADIUS") = kMaxMomentRadius;

  def_documented(
      module, "local_moments",
      [](py::object image, int radius) {
        return feature_planes(image, radius, kMoments, IRISFAST_DISPATCH(local_moments));
      },
      "image"_a, "radius"_a = 3);

  def_documented(
      module, "border_features",
      [](py::object image, int radius) {
        return feature_planes(image, radius, kFeatures, IRISFAST_DISPATCH(border_features));
      },
      "image"_a, "radius"_a = 3);

  def_documented(
      module, "svdd_decision",
      [](py::object rows, py::object vectors, py::object multipliers, double gamma, double offset) {
        const SphereArguments given(vectors, multipliers, gamma, offset);
        return py::isinstance<py::array_t<float>>(rows)
                   ? decide<float>(rows, given.sphere, IRISFAST_DISPATCH(svdd_decision))
                   : decide<double>(rows, given.sphere, IRISFAST_DISPATCH(svdd_decision_of_doubles));
      },
      "rows"_a, "vectors"_a, "multipliers"_a, "gamma"_a, "offset"_a);

  def_documented(
      module, "svdd_border_map",
      [](py::object image, py::object scaling, py::object vectors, py::object multipliers, double gamma,
         double offset, int radius) {
        const Input<uint8_t> in(image, "image");
        const Input<double> map(scaling, "scaling");
        const SphereArguments given(vectors, multipliers, gamma, offset);
        require(map.shape(0) == given.vectors.shape(1) && map.shape(1) == kFeatures,
                "scaling must have 13 columns, and a row for each column of vectors");
        require_between(radius, 1, kMaxMomentRadius, "radius");
        const Output<float> out(in.shape(0), in.shape(1));
        without_gil([&] {
          IRISFAST_DISPATCH(svdd_border_map)(in.view(), radius, map.view(), given.sphere, out.view);
        });
        return out.array;
      },
      "image"_a, "scaling"_a, "vectors"_a, "multipliers"_a, "gamma"_a, "offset"_a, "radius"_a = 3);
}

}  // namespace irisfast::bindings
