#pragma once

#include "geometry/shapes.hpp"

namespace irisfast {

// Draws an eye's labels: iris and pupil between the lids, background elsewhere. Iris pixels take the
// label of the nearest pixel of `occlusion` where that is not 0. It covers `window`, and may be empty.
void paint_labels(const Ellipse& pupil, const Ellipse& iris, const Eyelids& eyelids,
                  View<const std::uint8_t> occlusion, const Window& window, View<std::uint8_t> labels);

// 1 where `labels` has usable iris or, `with_cover`, a lash or a reflection too. Elsewhere 0.
void mark_iris(View<const std::uint8_t> labels, bool with_cover, View<std::uint8_t> mask);

}  // namespace irisfast
