// Include this from *.simd.cpp files only.
#pragma once

#include "geometry/shapes.hpp"
#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// The coordinates in which an ellipse, scaled about its centre, is the unit circle.
class EllipseFrame {
 public:
  struct Places {
    f32v u, v;
  };

  explicit EllipseFrame(const Ellipse& e, double scale = 1) : x_(e.x), y_(e.y) {
    const double cos = __builtin_cos(e.angle) / scale, sin = __builtin_sin(e.angle) / scale;
    ux_ = cos / e.rx, uy_ = sin / e.rx, vx_ = -sin / e.ry, vy_ = cos / e.ry;
  }

  IRISFAST_INLINE Places operator()(f32v x, float y) const {
    return {(x - x_) * ux_ + (y - y_) * uy_, (x - x_) * vx_ + (y - y_) * vy_};
  }

 private:
  float x_, y_, ux_, uy_, vx_, vy_;
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
