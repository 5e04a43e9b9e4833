// Bilinear sampling of bytes, a vector of places at a time. Include this from *.simd.cpp files only.
#pragma once

#include "simd/lookup.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Room for a vector of places. Placing a whole row before reading any keeps the reads from waiting
// on their addresses. The image is at least two pixels wide, and its edge pixels extend outwards.
struct BilinearLanes {
  int* offsets;  // of the top left pixel of four
  float *across, *down;

  IRISFAST_INLINE void place(View<const std::uint8_t> image, f32v x, f32v y) const {
    x = clamp(x, f32v{}, splat<f32v>(image.width - 1));
    y = clamp(y, f32v{}, splat<f32v>(image.height - 1));
    const i32v left = min(convert<int>(x), splat<i32v>(image.width - 2));
    const i32v top = min(convert<int>(y), splat<i32v>(max(image.height - 2, 0)));
    store(offsets, top * static_cast<int>(image.stride) + left);
    store(across, x - convert<float>(left)), store(down, y - convert<float>(top));
  }

  IRISFAST_INLINE f32v read(View<const std::uint8_t> image) const {
    const f32v upper = along(image.data), lower = along(image.row(image.height > 1));
    return upper + load<f32v>(down) * (lower - upper);
  }

 private:
  IRISFAST_INLINE f32v along(const std::uint8_t* row) const {
    const i32v pairs = convert<int>(look_up<std::uint16_t>(row, offsets));
    const f32v left = convert<float>(pairs & 255), right = convert<float>(pairs >> 8);
    return left + load<f32v>(across) * (right - left);
  }
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
