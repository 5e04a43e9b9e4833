// The inner step of an 8-bit convolution. Include this from *.simd.cpp files only.
#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Adds to each lane of `total` the four products of its unsigned `bytes` and signed `weights`.
// Weights lie within ±63, so that two products fit in 16 bits. Only AVX2 takes more than one vector of
// each, and the products in each half of a lane must then add up within 16 bits.
template <int N>
IRISFAST_INLINE u32v add_products(u32v total, const u32v (&bytes)[N], const u32v (&weights)[N]) {
  static_assert(N == 1 || kIsa == Isa::avx2);
#if defined(__AVX512VNNI__)
  // With the intrinsic, GCC copies every accumulator before and after.
  __asm__("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(bytes[0]), "v"(weights[0]));
  return total;
#elif defined(__AVX2__)
  i16v pairs{};
#pragma GCC unroll 4
  for (int n = 0; n < N; ++n) pairs += (i16v)_mm256_maddubs_epi16((__m256i)bytes[n], (__m256i)weights[n]);
  return total + (u32v)_mm256_madd_epi16((__m256i)pairs, _mm256_set1_epi16(1));
#else
  const i16v low = (i16v)((u16v)weights[0] << 8) >> 8, high = (i16v)weights[0] >> 8;
  const i16v pairs = (i16v)((u16v)bytes[0] & 255) * low + (i16v)((u16v)bytes[0] >> 8) * high;
#if defined(__x86_64__)
  return total + (u32v)_mm_madd_epi16((__m128i)pairs, _mm_set1_epi16(1));
#elif defined(__aarch64__)
  return (u32v)vpadalq_s16((int32x4_t)total, (int16x8_t)pairs);
#else
  return total + (u32v)(((i32v)((u32v)pairs << 16) >> 16) + ((i32v)pairs >> 16));
#endif
#endif
}

// Stores 16 values as bytes, cut to 0..255 and rounded down.
IRISFAST_INLINE void store_saturated(std::uint8_t* to, const f32v* values) {
  const auto whole = [&](int i) { return convert<int>(clamp(values[i], f32v{}, splat<f32v>(255))); };
#if defined(__AVX2__) && !defined(__AVX512F__)
  const __m256i words =
      _mm256_permute4x64_epi64(_mm256_packs_epi32((__m256i)whole(0), (__m256i)whole(1)), 0xd8);
  store(to, (Vec<std::uint8_t, 16>)_mm_packus_epi16(_mm256_castsi256_si128(words),
                                                    _mm256_extracti128_si256(words, 1)));
#else
  for (int i = 0; i < 16 / kLanes<float>; ++i) store(to + i * kLanes<float>, whole(i));
#endif
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
