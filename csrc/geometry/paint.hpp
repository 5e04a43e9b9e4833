#pragma once

#include "geometry/shapes.hpp"

namespace irisfast {

// Draws an eye's labels: iris and pupil between the lids, background elsewhere. Iris pixels take the
// label of the nearest pixel of `occlusion` where that is not 0. It covers `window`, and may be empty.
void paint_labels(const Ellipse& pupil, const Ellipse& iris, const Eyelids& eyelids,
                  View<const std::uint8_t> occlusion, const Window& window, View<std::uint8_t> labels);

}  // namespace irisfast
