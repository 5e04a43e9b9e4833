// Loads a Potts energy into the narrowest lanes that hold it exactly. For *.simd.cpp files only.
#pragma once

#include "graphcut/potts.hpp"
#include "graphcut/split_rows.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Costs and weights are scaled up, so that the relaxation can move fractions of a unit.
template <class T>
class FixedPoint {
 public:
  explicit FixedPoint(std::int64_t max_weight)
      : cost_limit_(static_cast<std::uint32_t>(min<std::int64_t>(4 * max_weight + 1, UINT32_MAX))) {
    // An excess is at most a cost and four flows. A sweep adds a flow to the difference of two.
    const std::int64_t largest = 2 * (8 * max_weight + 1) + max_weight + kRoundingRoom;
    constexpr std::int64_t kTop = (std::uint64_t{1} << (8 * sizeof(T) - 1)) - 1;
    while (bits_ < kMostBits && largest << (bits_ + 1) <= kTop) ++bits_;
  }

  bool fits() const { return bits_ >= kFewestBits; }

  // A label that costs more than the cheapest one and all four edges is in no minimum, so costs are
  // cut off just above that.
  IRISFAST_INLINE T cost(std::int32_t cost, std::int32_t cheapest) const {
    const std::uint32_t extra = static_cast<std::uint32_t>(cost) - static_cast<std::uint32_t>(cheapest);
    return scaled(min(extra, cost_limit_));
  }

  void load_weights(View<const std::int32_t> weights, GridLayout layout, T* plane, T* row) const {
    for (int y = 0; y < layout.height; ++y) {
      const bool exists = y < weights.height;
      const std::int32_t* const from = weights.row(exists ? y : 0);
      fill_row(layout, plane, y, row, exists ? weights.width : 0,
               [*this, from](int x) { return scaled(from[x]); });
    }
  }

 private:
  static constexpr int kFewestBits = 4, kMostBits = 10, kRoundingRoom = 4;

  IRISFAST_INLINE T scaled(std::uint32_t value) const {
    return static_cast<T>(static_cast<T>(value) << bits_);
  }

  std::uint32_t cost_limit_;
  int bits_ = 0;
};

template <class Solve>
void with_narrowest_lanes(std::int32_t max_weight, Solve solve) {
  if (const FixedPoint<std::int16_t> narrow(max_weight); narrow.fits()) return solve(narrow);
  if (const FixedPoint<std::int32_t> wide(max_weight); wide.fits()) return solve(wide);
  solve(FixedPoint<std::int64_t>(max_weight));
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
