// From the segmenter's maps, which hold log odds, to labels and a confidence.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// Contiguous planes of height x width cells. Lashes and glints have twice the resolution, as four
// planes each: one for each quarter of a cell, in reading order.
struct EyeMaps {
  static constexpr int kPupil = 0, kLimbus = 1, kVisible = 2, kOpening = 3, kLashes = 4, kGlints = 8;
  static constexpr int kPlanes = 12;

  const float* data;
  int height, width;

  IRISFAST_INLINE const float* row(int plane, int y) const { return data + (plane * height + y) * width; }
};

// Labels at full size, from the maps enlarged bilinearly. `window` places the cells on `labels`.
// The pupil is drawn from its ellipse, and nothing is drawn far outside the `iris` ellipse.
template <Isa>
void paint_maps(EyeMaps maps, Window window, Ellipse pupil, Ellipse iris, View<std::uint8_t> labels);

// What the maps themselves expect of the usable mask.
struct Expectation {
  double overlap;  // with the truth, as IoU
  double area;     // that is truly usable, in cells
};

template <Isa>
Expectation expect_of_mask(EyeMaps maps);

}  // namespace irisfast
