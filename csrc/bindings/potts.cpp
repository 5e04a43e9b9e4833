#include "graphcut/potts.hpp"

#include <algorithm>
#include <cstring>

#include "bindings/arguments.hpp"

namespace irisfast::bindings {
namespace {

using std::int32_t;
using std::uint8_t;

// The solver pads rows to two vectors, which would waste memory and time on a tall, narrow grid.
constexpr int kNarrow = 32;

template <class T>
void require_shape(const Input<T>& array, const char* name, int height, int width) {
  if (array.shape(0) == height && array.shape(1) == width) return;
  throw std::invalid_argument(
      py::str("{} must have shape {} to match costs, not {}")
          .format(name, py::make_tuple(height, width), py::make_tuple(array.shape(0), array.shape(1))));
}

py::object transposed(py::handle array) {
  return array.is_none() ? py::object(py::none()) : py::array::ensure(array).attr("swapaxes")(0, 1);
}

void copy_start(py::handle start, int count, View<uint8_t> labels) {
  const std::size_t pixels = static_cast<std::size_t>(labels.height) * labels.width;
  const Input<uint8_t> given(start, "labels");
  require_shape(given, "labels", labels.height, labels.width);
  std::memcpy(labels.data, given.data(), pixels);
  require(*std::max_element(labels.data, labels.data + pixels) < count,
          "labels must be below " + std::to_string(count) + ", the number of costs for each pixel");
}

py::tuple minimise(bool is_cut, py::handle cost_array, py::handle right_array, py::handle down_array,
                   py::handle start) {
  const Input<int32_t> costs(cost_array, "costs", 3);
  const Input<int32_t> right(right_array, "right", 2, true), down(down_array, "down", 2, true);
  const int height = costs.shape(0), width = costs.shape(1), count = costs.shape(2);
  require(!is_cut || count == 2, "costs must have 2 labels on its last axis, not " + std::to_string(count));
  require_between(count, 1, kMaxPottsLabels, "the number of labels");
  require_between(static_cast<double>(height) * width, 1, kMaxPottsPixels, "the number of pixels");
  require_shape(right, "right", height, width - 1);
  require_shape(down, "down", height - 1, width);

  const Output<uint8_t> labels(height, width);
  if (!start.is_none()) copy_start(start, count, labels.view);
  if (width < kNarrow && width < height) {
    const py::tuple turned = minimise(is_cut, transposed(cost_array), transposed(down_array),
                                      transposed(right_array), transposed(start));
    return py::make_tuple(transposed(turned[0]).attr("copy")(), turned[1]);
  }

  const PottsEnergy energy{height, width, count, costs.data(), right.view(), down.view()};
  const bool has_start = !start.is_none();
  const std::int64_t total = without_gil([&] {
    const int32_t max_weight = IRISFAST_DISPATCH(largest_weight)(energy);
    require(max_weight >= 0, "right and down must not hold negative weights");
    if (count == 2) {
      IRISFAST_DISPATCH(min_cut)(energy, max_weight, labels.view);
    } else {
      IRISFAST_DISPATCH(alpha_beta_swap)(energy, max_weight, has_start, labels.view);
    }
    return IRISFAST_DISPATCH(energy_of)(energy, labels.view);
  });
  return py::make_tuple(labels.array, total);
}

}  // namespace

void bind_potts(py::module_ module) {
  module.def(
      "min_cut",
      [](py::object costs, py::object right, py::object down) {
        return minimise(true, costs, right, down, py::none());
      },
      "costs"_a, "right"_a, "down"_a, "The exact minimum of a two-label Potts energy: (labels, energy).");
  module.def(
      "alpha_beta_swap",
      [](py::object costs, py::object right, py::object down, py::object labels) {
        return minimise(false, costs, right, down, labels);
      },
      "costs"_a, "right"_a, "down"_a, "labels"_a = py::none(),
      "Lower a Potts energy until no swap between two labels helps: (labels, energy).");
}

}  // namespace irisfast::bindings
