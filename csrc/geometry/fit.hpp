// Curves through boundary points. Each fit gives nothing when the points do not determine a curve.
#pragma once

#include <optional>
#include <span>

#include "geometry/shapes.hpp"

namespace irisfast {

// A boundary point and how much it counts. Points whose weight is not positive are ignored.
struct Sample {
  double x, y, weight;
};

// Fitzgibbon's direct least squares.
std::optional<Ellipse> fit_ellipse(std::span<const Sample> samples);

// The ellipse that most points lie within `tolerance` pixels of. Where the points leave its
// proportions open, as on a short arc, `stiffness` pulls them towards those of `shape`:
// 0 is a free ellipse, 0.5 goes half way on a whole outline, and 1000 fixes them.
std::optional<Ellipse> fit_ellipse_robust(std::span<const Sample> samples, double tolerance, double stiffness,
                                          const Ellipse& shape);

// The parabola that most points lie within `tolerance` pixels of, never arched into the eye.
std::optional<Lid> fit_lid(std::span<const Sample> samples, double tolerance, bool upper);

}  // namespace irisfast
