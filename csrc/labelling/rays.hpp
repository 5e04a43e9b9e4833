// Boundary points from rays cast through a label image.
#pragma once

#include <vector>

#include "core/labels.hpp"
#include "geometry/fit.hpp"

namespace irisfast {

// Casts `count` rays at equal angles from `origin`, the first towards +x. Each gives the place where
// it steps from label `from` to label `to`: the one nearest to `expected`, if that is within `band`
// of its radius. `origin` lies inside `expected`.
std::vector<Sample> cast_rays(View<const std::uint8_t> labels, Point origin, Label from, Label to,
                              const Ellipse& expected, double band, int count);

// Adds each point's mirror image about the vertical through `centre`, at `share` of its weight, where
// that one of `count` directions has no point.
std::vector<Sample> mirror_points(std::vector<Sample> samples, Point centre, int count, double share);

// Moves each point along its ray from `centre`, by up to `reach` pixels, to where the image brightens
// fastest over `width` pixels. Its weight becomes rise / (rise + half), times what it was.
std::vector<Sample> snap_to_edges(View<const std::uint8_t> image, std::vector<Sample> samples, Point centre,
                                  int reach, int width, double half);

inline constexpr int kMaxSnapReach = 16;

}  // namespace irisfast
