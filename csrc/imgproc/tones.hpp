#pragma once

#include "core/plane.hpp"

namespace irisfast {

// Makes pictures from different cameras alike. `opened` is the image's grey opening, which has no
// glints. Peaks that stand well above it sink back to it; faint texture stays. The greys are then
// stretched over the whole range, and bent so that their median moves towards the middle.
// `glints` gets 1 where a peak sank whole, and 0 elsewhere. Returns false if `opened` is flat.
bool even_tones(View<const std::uint8_t> image, View<const std::uint8_t> opened, View<std::uint8_t> out,
                View<std::uint8_t> glints);

// The same, for the glints that are narrower than the odd number `glint_side`.
bool even_view(View<const std::uint8_t> image, int glint_side, View<std::uint8_t> out,
               View<std::uint8_t> glints);

}  // namespace irisfast
