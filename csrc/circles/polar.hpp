// Borders sought around a known centre, on a sheet whose rows are rays and whose columns are radii.
//
// Radii grow by a constant ratio. A circle of any size is then the same curve, moved along the
// columns, and the votes for all radii are summed in one pass of vector additions.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// Column c lies at inner * exp(c * step) from (x, y).
struct PolarGrid {
  double x, y, inner, step;
};

// Rows run clockwise on screen from 12 o'clock, which puts the seam under the upper lid.
IRISFAST_INLINE double ray_direction(double row, int rows) { return 2 * kPi * (row + 0.5) / rows - kPi / 2; }

// Each cell is the mean of a few samples spread over it. The frame's edge pixels extend outwards.
// The image is at least 2x2.
template <Isa>
void polar_sheet(View<const std::uint8_t> image, PolarGrid grid, View<std::uint8_t> sheet);

// Daugman's votes: the rise in grey g across a cell, as g / (|g| + knee), which is linear for a
// faint border and cannot be carried by a short bright arc.
template <Isa>
void radial_rise(View<const std::uint8_t> sheet, float knee, View<float> votes);

// Wildes's votes: 1 where the outward gradient is above `threshold`, peaks along the ray, and
// outweighs the gradient along the circle; else 0.
template <Isa>
void radial_edges(View<const std::uint8_t> sheet, float threshold, View<float> votes);

struct BorderSearch {
  int height, width;  // of the image: votes outside it do not count
  double min_radius, max_radius;
  double reach;      // the farthest centre from the grid's, as a share of the radius
  double side_bias;  // a ray at angle a to the horizontal weighs (1 - side_bias sin^2 a)^2
  // Subtracted from the mean vote:
  Ellipse expected;
  double centre_cost;    // times the squared distance from the expected centre, in units of
  double unit;           // the larger of this and the radius
  double radius_cost;    // times the squared logarithm of the radius over the expected one
  double shape_cost;     // times the squared change of log(rx / ry); if infinite, the expected shape stays
  double lopsided_cost;  // times the difference between the left and right halves' parts of the mean
};

// Scores are at most this when no radius is allowed.
inline constexpr double kNoBorder = -1e29;

struct Border {
  Ellipse ellipse;
  double score;
};

// The Hough transform of a sheet of votes, which are clipped to [least_vote, 1]: the border with
// the highest mean vote, less its costs.
template <Isa>
Border polar_hough(View<const float> votes, float least_vote, PolarGrid grid, const BorderSearch& search);

}  // namespace irisfast
