// What every search for an eye knows about the ring between a pupil and a limbus.
#pragma once

#include "geometry/shapes.hpp"

namespace irisfast {

// The pupil's radius over the limbus's.
inline constexpr double kLeastDilation = 0.14, kUsualDilation = 0.35, kMostDilation = 0.8;

// How unlike an iris the ring is: about 0.1 for an iris, and up to about 1. It tells a pupil in an iris
// from an iris in an eye socket, and from a ring of glints in a pupil. The pictures are even_view's.
double ring_oddness(View<const std::uint8_t> even, View<const std::uint8_t> glints, const Ellipse& pupil,
                    const Ellipse& limbus);

}  // namespace irisfast
