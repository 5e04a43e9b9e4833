#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

// The rounded mean of the first three of `channels` (3 or 4) interleaved channels, which does not
// depend on their order.
template <Isa>
void to_grey(const std::uint8_t* colour, int channels, std::size_t pixels, std::uint8_t* grey);

}  // namespace irisfast
