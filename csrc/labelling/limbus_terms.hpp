// The energy of the cut that finds the limbus, on a polar sheet.
#pragma once

#include "circles/polar.hpp"

namespace irisfast {

// The Potts weight between two cells of a ray where there is no edge. A perfect edge brings it to 0.
inline constexpr int kNoEdgeWeight = 120;

// The arguments of a cut. `costs` has two values for each cell, for background and for iris.
struct CutTerms {
  View<std::int32_t> costs, right, down;
};

// The first column is taken for iris and the last for background, and nothing else depends on the
// radius. A cell's grey is compared with the levels of its own ray. A change of label along a ray is
// cheap across a thin edge that brightens outwards, and a change between rays keeps the border round.
// Rays that lids may hide, and cells outside a frame of `height` by `width`, tell nothing.
template <Isa>
void limbus_terms(View<const std::uint8_t> sheet, PolarGrid grid, int height, int width, CutTerms out);

}  // namespace irisfast
