#pragma once

#include "geometry/shapes.hpp"

namespace irisfast {

// What speaks for and against an eye's having these outlines. Greys are shares of `contrast`.
struct EyeEvidence {
  double contrast;     // the range of greys around the iris
  double pupil_edge;   // the share of the outline, less its top, that follows a thin edge, dark inside
  double limbus_edge;  // the same for the whole limbus
  double left_edge, right_edge;  // and for its two sides, just below the middle, where lids seldom reach
  double lower_edge;             // and for its lower half
  double iris_shade;             // how far the iris is above the darkest grey
  double pattern;                // how much the iris's grey varies along its rings
  double surround;               // the same just outside the limbus, beyond what a slope of light explains
  double clutter;                // the median grey difference between places a twelfth of a radius apart
};

EyeEvidence weigh_evidence(View<const std::uint8_t> image, const Ellipse& pupil, const Ellipse& iris);

}  // namespace irisfast
