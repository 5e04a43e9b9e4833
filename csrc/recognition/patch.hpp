// The pixels that the encoder samples: the box around the limbus, with all that is not iris flagged.
#pragma once

#include "recognition/grid.hpp"

namespace irisfast::codes {

// A pixel of the patch is a grey with kGreyBits of fraction, and a flag.
inline constexpr int kGreyBits = 4;
inline constexpr std::uint16_t kHidden = 0x8000, kGreyMask = kHidden - 1;

// `patch` has the grid's size and starts all hidden. A sensor's stripes along rows or columns are taken
// out: they would be the same in the codes of strangers.
template <Isa>
void cut_patch(View<const std::uint8_t> image, Region region, const Grid& grid, View<std::uint16_t> patch);

}  // namespace irisfast::codes
