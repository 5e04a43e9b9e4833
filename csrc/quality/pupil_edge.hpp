// What the pupil's edge says about a capture. It is the one sharp step that every eye has, so its width
// is the camera's blur, whatever the contrast, the noise or the pattern of the iris.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// Each is NaN where too little of the edge shows.
struct PupilEdge {
  // The standard deviation of the Gaussian that makes a step this steep, in iris radii, in the sharpest
  // and in the most blurred direction.
  double least_blur, most_blur;
  // The root mean square of the Fourier terms of the edge's radius from the second on, in pupil radii.
  double unevenness;
};

// `bright` says that the pupil is lighter than the iris.
template <Isa>
PupilEdge pupil_edge(View<const std::uint8_t> image, View<const std::uint8_t> labels, Ellipse pupil,
                     Ellipse iris, bool bright);

}  // namespace irisfast
