#include "bindings/points.hpp"

#include <algorithm>

namespace irisfast::bindings {

namespace {

template <class T>
std::vector<Sample> unweighted(py::handle points) {
  const Input<T> xy(points, "points", 2, true);
  if (xy.shape(1) != 2) throw std::invalid_argument("points must have shape (N, 2)");
  std::vector<Sample> samples(xy.shape(0));
  const T* next = xy.data();
  for (Sample& s : samples) s = {next[0], next[1], 1}, next += 2;
  return samples;
}

}  // namespace

std::vector<Sample> to_samples(py::handle points, py::handle weights) {
  // NumPy's conversion to double would take longer than a fit.
  auto samples =
      py::isinstance<py::array_t<float>>(points) ? unweighted<float>(points) : unweighted<double>(points);
  if (weights.is_none()) return samples;
  const Input<double> given(weights, "weights", 1, true);
  require(given.size() == samples.size(), "weights must have one value for each point");
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i].weight = given.data()[i];
  require(std::ranges::all_of(samples, [](const Sample& s) { return s.weight >= 0; }),
          "weights must not be negative");
  return samples;
}

py::tuple from_samples(const std::vector<Sample>& samples) {
  const auto count = static_cast<py::ssize_t>(samples.size());
  py::array_t<double> points({count, py::ssize_t{2}}), weights(count);
  double *xy = points.mutable_data(), *weight = weights.mutable_data();
  for (const Sample& s : samples) *xy++ = s.x, *xy++ = s.y, *weight++ = s.weight;
  return py::make_tuple(points, weights);
}

}  // namespace irisfast::bindings
