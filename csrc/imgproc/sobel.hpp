// Include this from *.simd.cpp files only.
#pragma once

#include "imgproc/padded.hpp"
#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// In grey levels a pixel.
struct Slopes {
  f32v x, y;

  IRISFAST_INLINE f32v magnitude() const { return sqrt(x * x + y * y); }
};

// Sobel's gradient at the pixels from (y, x) rightwards.
IRISFAST_INLINE Slopes sobel(const Padded& image, int y, int x) {
  const auto at = [&](int dy, int dx) { return load<i32v>(image.at(y + dy, x + dx)); };
  const i32v falling = at(1, 1) - at(-1, -1), rising = at(-1, 1) - at(1, -1);
  const i32v across = at(0, 1) - at(0, -1), down = at(1, 0) - at(-1, 0);
  return {convert<float>(falling + rising + across + across) / 8,
          convert<float>(falling - rising + down + down) / 8};
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
