// What EyeLevels predicts at each pixel. Include this from *.simd.cpp files only.
#pragma once

#include "geometry/ellipse_frame.hpp"
#include "labelling/levels.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

IRISFAST_INLINE f32v limit(f32v v, float low, float high) {
  return clamp(v, splat<f32v>(low), splat<f32v>(high));
}

class Expectation {
 public:
  struct Pixels {
    f32v past_pupil, past_limbus;  // pixels outside each outline, negative inside
    f32v iris, outside;            // grey levels
    f32v down;                     // from -1 at the top of the iris to 1 at the bottom
  };

  explicit Expectation(const EyeLevels& eye)
      : eye_(eye),
        pupil_(eye.pupil),
        limbus_(eye.iris),
        per_width_(0.5 / eye.iris.radius(0)),
        per_height_(1 / eye.iris.radius(kPi / 2)) {}

  // A vector of pixels from (x, y) rightwards.
  IRISFAST_INLINE Pixels at(int y, int x) const {
    const f32v column = iota<f32v>() + static_cast<float>(x);
    const f32v past_pupil = pupil_.past(column, y), past_limbus = limbus_.past(column, y);
    const f32v right = limit((column - limbus_.x) * (per_width_ / kZoneOffset) + 0.5f, 0, 1);
    const auto across = [&](float on_left, float on_right) { return on_left + right * (on_right - on_left); };
    const auto ring = [&](int i) { return across(eye_.iris_levels[0][i], eye_.iris_levels[1][i]); };
    const f32v way = past_pupil / max(past_pupil - past_limbus, splat<f32v>(1));
    const f32v from_middle = limit((way - 0.5f) / kRingWidth, -1, 1);
    const f32v iris = ring(1) + abs(from_middle) * ((from_middle < 0 ? ring(0) : ring(2)) - ring(1));
    return {past_pupil, past_limbus, iris, across(eye_.outside_levels[0], eye_.outside_levels[1]),
            splat<f32v>((y - limbus_.y) * per_height_)};
  }

 private:
  static constexpr float kZoneOffset = 0.7f;  // iris radii from the centre to where a side's levels hold

  struct Outline {
    explicit Outline(const Ellipse& e) : x(e.x), y(e.y), radius(__builtin_sqrt(e.rx * e.ry)), frame(e) {}

    IRISFAST_INLINE f32v past(f32v column, float row) const {
      const auto [u, v] = frame(column, row);
      return (sqrt(u * u + v * v) - 1) * radius;
    }

    float x, y, radius;
    EllipseFrame frame;
  };

  EyeLevels eye_;
  Outline pupil_, limbus_;
  float per_width_, per_height_;
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
