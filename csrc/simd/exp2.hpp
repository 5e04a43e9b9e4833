#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

inline constexpr float kLog2E = 1.442695f;  // exp(x) is exp2(kLog2E * x)

// 2 to the power f, less 1 and plus `plus`, for |f| <= 0.5.
IRISFAST_INLINE f32v exp2_near_zero(f32v f, float plus = 0) {
  return plus + f * (0.69312420f + f * (0.24022099f + f * (0.05590643f + f * 0.00958285f)));
}

// 2 to the power t, for t up to about 0, within 5e-6 of its value. Where that would underflow the
// result is tiny instead: subnormal numbers are slow.
IRISFAST_INLINE f32v exp2(f32v t) {
  const f32v least = splat<f32v>(-80);
  // GCC makes a comparison and a blend of `max` with a constant.
#if defined(__AVX512DQ__)
  t = _mm512_maskz_max_ps(0xffff, t, least);
#elif defined(__AVX2__)
  t = _mm256_max_ps(t, least);
#else
  t = max(t, least);
#endif
#if defined(__AVX512DQ__)
  const f32v f = _mm512_maskz_reduce_ps(0xffff, t, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#else
  constexpr float kRounder = 3 << 22;  // adding it leaves the nearest integer in the low bits
  const f32v rounded = t + kRounder, f = t - (rounded - kRounder);
#endif
  const f32v p = exp2_near_zero(f, 1);
#if defined(__AVX512DQ__)
  return _mm512_maskz_scalef_ps(0xffff, p, t - f);
#else
  return (f32v)((u32v)p + ((u32v)rounded << 23));
#endif
}

// As exp2, and quicker unless t is often near -140, where results are subnormal.
IRISFAST_INLINE f32v exp2_of_moderate(f32v t) {
#if defined(__AVX512DQ__)
  const f32v f = _mm512_maskz_reduce_ps(0xffff, t, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
  return _mm512_maskz_scalef_ps(
      0xffff, 1.00000249f + f * (0.69300692f + f * (0.24142675f + f * (0.05203788f + f * 0.01352067f))), t);
#else
  return exp2(t);
#endif
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
