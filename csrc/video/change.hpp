// Tells whether a part of the picture still looks as it did.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

struct Change {
  double dx, dy;  // how far the content has moved, in pixels; good up to about one
  double
      amount;  // what is left after that, over the pictures' own contrast: 0 for the same, 1.4 for unrelated
};

// Compares two small pictures of one shape, without their outermost pixels. Exposure makes no difference.
template <Isa>
Change measure_change(View<const std::uint8_t> before, View<const std::uint8_t> after);

}  // namespace irisfast
