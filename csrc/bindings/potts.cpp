#include <cstring>

#include "bindings/documented.hpp"
#include "graphcut/minimise.hpp"

namespace irisfast::bindings {
namespace {

using std::int32_t;
using std::uint8_t;

template <class T>
void require_shape(const Input<T>& array, const char* name, int height, int width) {
  if (array.shape(0) == height && array.shape(1) == width) return;
  throw std::invalid_argument(
      py::str("{} must have shape {} to match costs, not {}")
          .format(name, py::make_tuple(height, width), py::make_tuple(array.shape(0), array.shape(1))));
}

py::tuple solve(const Input<int32_t>& costs, py::handle right_array, py::handle down_array,
                py::handle start) {
  const Input<int32_t> right(right_array, "right", 2, true), down(down_array, "down", 2, true);
  const int height = costs.shape(0), width = costs.shape(1);
  require_shape(right, "right", height, width - 1);
  require_shape(down, "down", height - 1, width);
  const Output<uint8_t> labels(height, width);
  const bool has_start = !start.is_none();
  if (has_start) {
    const Input<uint8_t> given(start, "labels");
    require_shape(given, "labels", height, width);
    std::memcpy(labels.view.data, given.data(), given.size());
  }
  const PottsEnergy energy{height, width, costs.shape(2), costs.data(), right.view(), down.view()};
  return py::make_tuple(labels.array, without_gil([&] { return minimise(energy, has_start, labels.view); }));
}

}  // namespace

void bind_potts(py::module_ module) {
  def_documented(
      module, "min_cut",
      [](py::object costs, py::object right, py::object down) {
        const Input<int32_t> two(costs, "costs", 3);
        require(two.shape(2) == 2,
                "costs must have 2 labels on its last axis, not " + std::to_string(two.shape(2)));
        return solve(two, right, down, py::none());
      },
      "costs"_a, "right"_a, "down"_a);
  def_documented(
      module, "alpha_beta_swap",
      [](py::object costs, py::object right, py::object down, py::object labels) {
        return solve(Input<int32_t>(costs, "costs", 3), right, down, labels);
      },
      "costs"_a, "right"_a, "down"_a, "labels"_a = py::none());
}

}  // namespace irisfast::bindings
