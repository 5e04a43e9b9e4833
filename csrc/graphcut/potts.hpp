// The vector kernels behind minimise().
#pragma once

#include "graphcut/minimise.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// The largest weight, or a negative number if any weight is negative.
template <Isa>
std::int32_t largest_weight(const PottsEnergy& energy);

template <Isa>
std::int64_t energy_of(const PottsEnergy& energy, View<const std::uint8_t> labels);

// The exact minimum for two labels. Of all minima it is the one with the fewest pixels labelled 1.
template <Isa>
void min_cut(const PottsEnergy& energy, std::int32_t max_weight, View<std::uint8_t> labels);

// Improves `labels` until no swap between two labels lowers the energy.
template <Isa>
void alpha_beta_swap(const PottsEnergy& energy, std::int32_t max_weight, View<std::uint8_t> labels);

}  // namespace irisfast
