#include "bindings/points.hpp"

#include <algorithm>

namespace irisfast::bindings {

std::vector<Sample> to_samples(py::handle points, py::handle weights) {
  const Input<double> xy(points, "points", 2, true);
  require(xy.shape(1) == 2, "points must have shape (N, 2)");
  std::vector<Sample> samples(xy.shape(0));
  for (int i = 0; i < xy.shape(0); ++i) samples[i] = {xy.view()(i, 0), xy.view()(i, 1), 1};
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
