#pragma once

#include "core/plane.hpp"

namespace irisfast {

// Makes pictures from different cameras alike. `opened` is the image's grey opening, which has no
// glints. Peaks that stand well above it sink back to it; faint texture stays. The greys are then
// stretched over the whole range, and bent so that their median moves towards the middle.
void even_tones(View<const std::uint8_t> image, View<const std::uint8_t> opened, View<std::uint8_t> out);

}  // namespace irisfast
