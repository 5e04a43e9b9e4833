// Turns a coarse disc into the best upright ellipse nearby.
#pragma once

#include <array>

#include "locate/pyramid.hpp"

namespace irisfast {

// Gaze to one side narrows the pupil and the limbus alike: height over width is exp(2 squeeze).
inline constexpr std::array<double, 4> kSqueezes{0, 0.06, 0.13, 0.22};

struct Outline {
  Ellipse ellipse;
  double score;  // 1 if it follows a clear edge all the way
};
using Outlines = std::array<Outline, kSqueezes.size()>;

// The best outline for each squeeze.
Outlines refine_outline(const DiscPyramid& pyramid, const Disc& disc, Boundary kind);

}  // namespace irisfast
