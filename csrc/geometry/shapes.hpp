// Coordinates are pixels, with (0, 0) the centre of the top-left pixel and y down.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

inline constexpr double kPi = 3.14159265358979323846;

struct Point {
  double x, y;
};

// `rx` lies along `angle`, in radians from +x towards +y.
struct Ellipse {
  double x, y, rx, ry, angle;

  // The distance from the centre to the boundary in `direction`.
  IRISFAST_INLINE double radius(double direction) const {
    const double along = __builtin_cos(direction - angle) / rx,
                 across = __builtin_sin(direction - angle) / ry;
    return 1 / __builtin_sqrt(along * along + across * across);
  }
  IRISFAST_INLINE Point point(double direction) const {
    const double r = radius(direction);
    return {x + r * __builtin_cos(direction), y + r * __builtin_sin(direction)};
  }
};

// A parabola through (x, y).
struct Lid {
  double x, y, slope, curvature;

  IRISFAST_INLINE double at(double column) const {
    return y + (slope + curvature * (column - x)) * (column - x);
  }
};

struct Eyelids {
  Lid upper, lower;
};

// Places a small working image on the input: its pixel (row, column) is centred on
// (x + column * step, y + row * step).
struct Window {
  double x, y, step;

  IRISFAST_INLINE Ellipse to_input(const Ellipse& e) const {
    return {x + e.x * step, y + e.y * step, e.rx * step, e.ry * step, e.angle};
  }
  IRISFAST_INLINE Lid to_input(const Lid& lid) const {
    return {x + lid.x * step, y + lid.y * step, lid.slope, lid.curvature / step};
  }
};

}  // namespace irisfast
