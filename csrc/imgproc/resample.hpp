#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// Crops and scales. Each output pixel is the mean over a square of side max(step, 1), which is
// bilinear interpolation when enlarging. The frame's edge pixels extend outwards.
// The result is in 256ths of a grey level, so that dark images keep their detail.
template <Isa>
void resample_finely(View<const std::uint8_t> image, Window window, View<std::uint16_t> out);

// The same, rounded to grey levels.
template <Isa>
void resample(View<const std::uint8_t> image, Window window, View<std::uint8_t> out);

}  // namespace irisfast
