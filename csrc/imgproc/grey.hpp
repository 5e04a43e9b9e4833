#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

// The rounded mean of the first three of `channels` (3 or 4) interleaved channels, which does not
// depend on their order.
template <Isa>
void to_grey(const std::uint8_t* colour, int channels, std::size_t pixels, std::uint8_t* grey);

// Each word shifted right by `shift` bits (0 to 8), and 255 where that does not fit a byte.
template <Isa>
void narrow(const std::uint16_t* words, int shift, std::size_t count, std::uint8_t* bytes);

}  // namespace irisfast
