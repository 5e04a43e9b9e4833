// The terms of the two cuts' energies, and the masks that feed them. Lengths suit an iris about 100
// pixels across, and every grey threshold is a share of the eye's own contrast.
#pragma once

#include "labelling/levels.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// What a pixel pays at most for a label that its grey or its texture speaks against.
inline constexpr int kDataUnit = 16;

// Spots in the iris or the pupil that stand well above both `opened`, the image's grey opening, and
// the level expected there.
template <Isa>
void find_glints(View<const std::uint8_t> image, View<const std::uint8_t> opened, const EyeLevels& eye,
                 View<std::uint8_t> glints);

// How far each pixel lies below `closed`, the image's grey closing, scaled so that the iris's own pattern
// comes to about 3. Lashes stand out in it, and the pupil's and the limbus's edges are gone.
template <Isa>
void dark_strokes(View<const std::uint8_t> image, View<const std::uint8_t> closed, const EyeLevels& eye,
                  View<std::uint8_t> strokes);

// The data term of the eyelash cut, exponential in the texture less `threshold`: two costs for each
// pixel, for not eyelash and for eyelash. Unless `image` is empty, shade in the upper iris counts as texture.
template <Isa>
void eyelash_costs(View<const float> texture, View<const std::uint8_t> image, const EyeLevels& eye,
                   float threshold, View<std::int32_t> costs);

// The data term of the three-label cut: three costs for each pixel, for background, iris and pupil.
template <Isa>
void region_costs(View<const std::uint8_t> image, View<const std::uint8_t> eyelashes, const EyeLevels& eye,
                  View<std::int32_t> costs);

// The Potts weight between two neighbours: strength * exp(-(difference / scale)²), rounded.
template <Isa>
void potts_weights(View<const std::uint8_t> first, View<const std::uint8_t> second, float scale,
                   float strength, View<std::int32_t> weights);

}  // namespace irisfast
