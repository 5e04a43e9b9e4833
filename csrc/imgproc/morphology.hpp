// Grey morphology, which on 0 and 1 is binary morphology. Pixels outside the image do not count.
#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kMaxFootprintReach = 255;

// A shape that is symmetric about both axes and no taller away from its centre.
struct Footprint {
  int reach;                                 // columns on each side of the centre
  int half_heights[kMaxFootprintReach + 1];  // by distance from the centre column

  static Footprint disc(double radius);
  static Footprint rectangle(int height, int width);
};

enum class Morphology { dilate, erode, open, close };

// `out` must not overlap `image`.
template <Isa>
void morphology(Morphology operation, View<const std::uint8_t> image, const Footprint& footprint,
                View<std::uint8_t> out);

}  // namespace irisfast
