// Looks for the pupil's edge on rays that cross the place where it is expected.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kRimRays = 96;
inline constexpr int kRimReach = 9;  // samples on either side of the expected edge that may hold the edge

// For each ray, its origin on the expected edge, and its step from one sample to the next.
struct RimRays {
  float x[kRimRays], y[kRimRays], dx[kRimRays], dy[kRimRays];
};

// For each ray, the edge that it crosses. Greys are negated for a bright pupil, so an edge always rises.
struct RimEdges {
  float offset[kRimRays];  // in samples, outwards from the ray's origin
  float rise[kRimRays];    // in grey levels; 0 where the ray has no edge
};

// Reorders `values`, which has one entry for each ray, and returns the one that `share` of them are under.
float quantile_of_rays(float* values, double share);

// The steepest edge on each ray that has the pupil's own grey just inside it. That passes over the
// limbus, and over lashes and reflections on the iris. `image` is at least two pixels wide.
template <Isa>
void find_rim(View<const std::uint8_t> image, const RimRays& rays, bool bright, RimEdges& edges);

}  // namespace irisfast
