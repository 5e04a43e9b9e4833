// Connected regions of a label image, with four neighbours to a pixel.
#pragma once

#include <optional>

#include "geometry/shapes.hpp"

namespace irisfast {

// The largest region of pupil label whose eccentricity is within the limit, as the ellipse with
// the same second moments.
std::optional<Ellipse> choose_pupil(View<const std::uint8_t> labels, double max_eccentricity);

// The regions of `mask` that reach a lid or lie beyond one. Lashes do, and marks in the iris do not.
void keep_rooted(View<const std::uint8_t> mask, const Eyelids& eyelids, double reach,
                 View<std::uint8_t> kept);

}  // namespace irisfast
