// Turns a coarse disc into the best upright ellipse nearby.
#pragma once

#include "geometry/shapes.hpp"
#include "locate/discs.hpp"

namespace irisfast {

// Gaze to one side narrows the pupil and the limbus alike: height over width is exp(2 squeeze).
inline constexpr int kSqueezeCount = 4;
inline constexpr double kSqueezes[kSqueezeCount] = {0, 0.06, 0.13, 0.22};

struct ScoredOutline {
  Ellipse ellipse;
  double score;  // 1 if it follows a clear edge all the way
};

struct SqueezedOutlines {
  ScoredOutline at[kSqueezeCount];
};

// The best outline for each squeeze. `tone` is at least 2x2, and `window` places it in the
// coordinates of the disc and the result.
template <Isa>
SqueezedOutlines refine_outline(View<const float> tone, Window window, const Disc& disc, Boundary kind);

}  // namespace irisfast
