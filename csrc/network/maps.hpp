// From the segmenter's maps, which hold log odds, to labels and signs of doubt.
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

// The visible map may pass the fitted limbus by this factor; what lies beyond is a stray blob.
inline constexpr double kLimbusSlack = 1.15;

struct Box {
  int top, left, height, width;
};

// The part of an image of this size that paint_maps may label: near both the iris and the maps.
Box painted_box(EyeMaps maps, const Window& window, const Ellipse& iris, int height, int width);

// The labels of `box`, from the maps enlarged bilinearly. `window` places the cells on the image. The pupil
// is drawn from its ellipse, and nothing far outside the `iris` ellipse. Burnt-out iris is a reflection.
// Returns whether any pixel is usable iris.
template <Isa>
bool paint_maps(EyeMaps maps, Window window, Ellipse pupil, Ellipse iris, View<const std::uint8_t> image,
                Box box, View<std::uint8_t> labels);

struct Summit {
  Point middle;  // of the cells that lie nearer to the peak than to `level`
  double level;  // of the outline: even odds, or `least_depth` under a peak that is too faint for that
};

template <Isa>
Summit find_summit(View<const float> map, float least_depth);

// The row of each column's highest value.
template <Isa>
void find_column_peaks(View<const float> map, int* rows);

// Numbers of cells.
struct MapAreas {
  int pupil_band, limbus_band;      // where the map is undecided
  int pupil_misfit, limbus_misfit;  // where it disagrees with the ellipse
  int shown_iris, shown_pupil;      // between the lids; the iris includes the pupil
};

// The ellipses are in cells.
template <Isa>
MapAreas weigh_maps(EyeMaps maps, Ellipse pupil, Ellipse iris);

}  // namespace irisfast
