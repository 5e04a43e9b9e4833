#include "graphcut/minimise.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "graphcut/potts.hpp"

namespace irisfast {
namespace {

using std::int32_t;
using std::uint8_t;

constexpr int kMaxLabels = 256;
constexpr std::int64_t kMaxPixels = std::int64_t{1} << 26;
// The solver pads rows to two vectors, which would waste memory and time on a tall, narrow grid.
constexpr int kNarrow = 32;

void check(const PottsEnergy& energy, bool has_start, View<const uint8_t> labels) {
  using std::to_string;
  if (energy.labels < 1 || energy.labels > kMaxLabels) {
    throw std::invalid_argument("costs must have 1 to " + to_string(kMaxLabels) + " labels, not " +
                                to_string(energy.labels));
  }
  if (energy.height < 1 || energy.width < 1 || std::int64_t{energy.height} * energy.width > kMaxPixels) {
    throw std::invalid_argument("costs must have 1 to " + to_string(kMaxPixels) + " pixels");
  }
  uint8_t largest = 0;
  for (int y = 0; has_start && y < labels.height; ++y) {
    for (int x = 0; x < labels.width; ++x) largest = std::max(largest, labels(y, x));
  }
  if (largest >= energy.labels) {
    throw std::invalid_argument("labels must be below " + to_string(energy.labels) +
                                ", the number of costs for each pixel");
  }
}

template <class T>
void transpose(View<const T> from, View<T> to) {
  for (int y = 0; y < from.height; ++y) {
    for (int x = 0; x < from.width; ++x) to(x, y) = from(y, x);
  }
}

std::int64_t minimise_transposed(const PottsEnergy& energy, bool has_start, View<uint8_t> labels) {
  const int height = energy.width, width = energy.height;
  const std::size_t count = energy.labels;
  const Buffer<int32_t> costs(count * height * width);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      std::copy_n(energy.costs + (x * height + y) * count, count, &costs[(y * width + x) * count]);
    }
  }
  const Plane<int32_t> right(height, width - 1), down(height - 1, width);
  transpose<int32_t>(energy.down, right);
  transpose<int32_t>(energy.right, down);
  const Plane<uint8_t> turned(height, width);
  if (has_start) transpose<uint8_t>(labels, turned);
  const std::int64_t total =
      minimise({height, width, energy.labels, costs.data(), right, down}, has_start, turned);
  transpose<uint8_t>(turned, labels);
  return total;
}

}  // namespace

std::int64_t minimise(const PottsEnergy& energy, bool has_start, View<uint8_t> labels) {
  check(energy, has_start, labels);
  if (energy.width < std::min(kNarrow, energy.height)) return minimise_transposed(energy, has_start, labels);
  const int32_t max_weight = IRISFAST_DISPATCH(largest_weight)(energy);
  if (max_weight < 0) throw std::invalid_argument("right and down must not hold negative weights");
  if (energy.labels == 2) {
    IRISFAST_DISPATCH(min_cut)(energy, max_weight, labels);
  } else {
    for (int y = 0; !has_start && y < labels.height; ++y) std::fill_n(labels.row(y), labels.width, 0);
    IRISFAST_DISPATCH(alpha_beta_swap)(energy, max_weight, labels);
  }
  return IRISFAST_DISPATCH(energy_of)(energy, labels);
}

}  // namespace irisfast
