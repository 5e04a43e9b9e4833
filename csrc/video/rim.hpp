// Looks for the pupil's edge on rays that cross the place where it is expected.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kRimRays = 96;

struct RimKind {
  bool bright;  // the pupil is brighter than the iris
  bool soft;    // its edge is blurred or faint, and shows only in a mean over more pixels
};

// For each ray, its origin on the expected edge, and its step from one sample to the next.
struct RimRays {
  float x[kRimRays], y[kRimRays], dx[kRimRays], dy[kRimRays];
};

// For each ray, the edge that it crosses. Greys are negated for a bright pupil, so an edge always rises.
struct RimEdges {
  float offset[kRimRays];  // in samples, outwards from the ray's origin
  float rise[kRimRays];    // in grey levels; 0 where the ray has no edge
  float clutter;           // the usual fall on the iris: noise and texture make rises of this size too
};

// Reorders `values`, which has one entry for each ray, and returns the one that `share` of them are under.
float quantile_of_rays(float* values, double share);

// On each ray, the best edge within nine samples of its origin that has the pupil's own grey just inside
// it. That passes over the limbus, and over lashes on the iris. `image` is at least two pixels wide.
template <Isa>
void find_rim(View<const std::uint8_t> image, const RimRays& rays, RimKind kind, RimEdges& edges);

}  // namespace irisfast
