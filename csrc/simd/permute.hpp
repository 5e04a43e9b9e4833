// Reads floats that lie close together into a vector. Include this from *.simd.cpp files only.
#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

inline constexpr int kNearby = 2 * kLanes<float>;

// Lane i holds base[offsets[i]]. Offsets are under kNearby, and that many floats must be readable.
IRISFAST_INLINE f32v look_up_nearby(const float* base, i32v offsets) {
#if defined(__AVX512F__)
  return (f32v)_mm512_permutex2var_ps(_mm512_loadu_ps(base), (__m512i)offsets, _mm512_loadu_ps(base + 16));
#elif defined(__AVX2__)
  const f32v low = (f32v)_mm256_permutevar8x32_ps(_mm256_loadu_ps(base), (__m256i)offsets);
  const f32v high = (f32v)_mm256_permutevar8x32_ps(_mm256_loadu_ps(base + 8), (__m256i)offsets);
  return offsets < 8 ? low : high;
#else
  f32v values{};
  for (int i = 0; i < kLanes<float>; ++i) values[i] = base[offsets[i]];
  return values;
#endif
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
