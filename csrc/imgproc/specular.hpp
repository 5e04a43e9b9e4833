#pragma once

#include "imgproc/morphology.hpp"

namespace irisfast {

// 1 within `around` of a pixel brighter than `threshold`, and 0 elsewhere.
template <Isa>
void find_specular(View<const std::uint8_t> image, int threshold, const Footprint& around,
                   View<std::uint8_t> mask);

// Replaces each masked pixel by the rounded mean of its known eight-neighbours. The pixel with the
// most of them goes first, or of several the one that has had that many longest, and is then known.
// If every pixel is masked, the image is copied.
template <Isa>
void fill_specular(View<const std::uint8_t> image, View<const std::uint8_t> mask, View<std::uint8_t> out);

}  // namespace irisfast
