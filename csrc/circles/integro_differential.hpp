// Daugman's operator: the radial derivative of the mean grey along a circle.
#pragma once

#include "circles/hough.hpp"

namespace irisfast {

inline constexpr int kContourRays = 24;

struct ContourOptions {
  int limit;        // on one ray's rise in grey, so that a short bright arc cannot pass for a circle
  float side_bias;  // the share of its weight that a vertical ray loses
};

// For every centre, the weighted mean over the rays of the rise in grey from radius - 1 to
// radius + 1, read at the nearest pixels. The frame's edge pixels extend outwards.
template <Isa>
void integro_differential(View<const std::uint8_t> image, int radius, ContourOptions options,
                          View<float> out);

// The operator's maxima over centre and radius. Each octave of radii is searched on an image of
// half the size, which is the operator's smoothing.
template <Isa>
BestCircles integro_differential_circles(View<const std::uint8_t> image, CircleSearch search,
                                         ContourOptions options);

}  // namespace irisfast
