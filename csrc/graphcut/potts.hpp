// Minimises a Potts energy on a four-connected grid. docs/kernels.md explains the solver.
#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kMaxPottsLabels = 256;
inline constexpr std::int64_t kMaxPottsPixels = std::int64_t{1} << 26;

// Each pixel pays the cost of its label, and each edge its weight if its two pixels' labels differ.
struct PottsEnergy {
  int height;
  int width;
  int labels;
  const std::int32_t* costs;       // height x width x labels
  View<const std::int32_t> right;  // height x (width - 1)
  View<const std::int32_t> down;   // (height - 1) x width
};

// The largest weight, or a negative number if any weight is negative.
template <Isa>
std::int32_t largest_weight(const PottsEnergy& energy);

template <Isa>
std::int64_t energy_of(const PottsEnergy& energy, View<const std::uint8_t> labels);

// The exact minimum for two labels. Of all minima it is the one with the fewest pixels labelled 1.
template <Isa>
void min_cut(const PottsEnergy& energy, std::int32_t max_weight, View<std::uint8_t> labels);

// Swaps until no swap between two labels lowers the energy. It starts from `labels` if `has_start`.
template <Isa>
void alpha_beta_swap(const PottsEnergy& energy, std::int32_t max_weight, bool has_start,
                     View<std::uint8_t> labels);

}  // namespace irisfast
