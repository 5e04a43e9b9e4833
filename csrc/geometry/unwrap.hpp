#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// A polar sheet by bilinear sampling, with the frame's edge pixels extended outwards. Row i lies
// (i + 0.5) / height of the way from `inner` to `outer`. Column j is the direction 2 pi j / width,
// clockwise on screen from 3 o'clock.
template <Isa>
void unwrap(View<const std::uint8_t> image, Ellipse inner, Ellipse outer, View<std::uint8_t> sheet);

}  // namespace irisfast
