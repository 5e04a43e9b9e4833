// The inner steps of integer convolutions. Include this from *.simd.cpp files only.
#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Adds to each lane of `total` the two products of its signed 16-bit `words` and `weights`.
IRISFAST_INLINE u32v add_pair_products(u32v total, u32v words, u32v weights) {
#if defined(__AVX512VNNI__)
  // With the intrinsics, GCC copies every accumulator before and after.
  __asm__("vpdpwssd %2, %1, %0" : "+v"(total) : "v"(words), "v"(weights));
  return total;
#elif defined(__AVXVNNI__)
  __asm__("%{vex%} vpdpwssd %2, %1, %0" : "+x"(total) : "x"(words), "x"(weights));
  return total;
#elif defined(__AVX2__)
  return total + (u32v)_mm256_madd_epi16((__m256i)words, (__m256i)weights);
#elif defined(__x86_64__)
  return total + (u32v)_mm_madd_epi16((__m128i)words, (__m128i)weights);
#elif defined(__aarch64__)
  const int16x8_t a = (int16x8_t)words, b = (int16x8_t)weights;
  return total + (u32v)vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
#else
  const auto low = [](u32v v) { return (i32v)(v << 16) >> 16; };
  return total + (u32v)(low(words) * low(weights)) + (u32v)(((i32v)words >> 16) * ((i32v)weights >> 16));
#endif
}

// Arm's dot product takes two signed operands, so there each byte counts as this much less than it is.
inline constexpr int kByteOffset = kIsa == Isa::dotprod ? 128 : 0;

// The four bytes at `from`, in every lane.
IRISFAST_INLINE u32v broadcast_four(const void* from) {
  std::uint32_t four;
  __builtin_memcpy(&four, from, sizeof four);
  return splat<u32v>(four);
}

// Not __ARM_FEATURE_DOTPROD, which Apple's compiler defines for the baseline too.
#if defined(IRISFAST_DOTPROD)
// As below. One load serves all the groups, because the instruction picks its group from a register.
// It reads 16 bytes whatever N is.
template <int N>
class Quads {
 public:
  IRISFAST_INLINE explicit Quads(const std::uint8_t* from) : bytes_((int8x16_t)(load<u8v>(from) ^ 128)) {}

  IRISFAST_INLINE u32v add_products(u32v total, const u32v (&weights)[N]) const {
    int32x4_t sums = vdotq_laneq_s32((int32x4_t)total, (int8x16_t)weights[0], bytes_, 0);
    if constexpr (N > 1) sums = vdotq_laneq_s32(sums, (int8x16_t)weights[1], bytes_, 1);
    if constexpr (N > 2) sums = vdotq_laneq_s32(sums, (int8x16_t)weights[2], bytes_, 2);
    if constexpr (N > 3) sums = vdotq_laneq_s32(sums, (int8x16_t)weights[3], bytes_, 3);
    return (u32v)sums;
  }

 private:
  int8x16_t bytes_;
};
#else
// `N` groups of four unsigned bytes, which every lane multiplies by weights of its own.
template <int N>
class Quads {
 public:
  IRISFAST_INLINE explicit Quads(const std::uint8_t* from) {
#pragma GCC unroll 4
    for (int n = 0; n < N; ++n) bytes_[n] = broadcast_four(from + 4 * n);
  }

  // Adds the products with signed `weights` to each lane of `total`. Weights lie within ±63, so that two
  // products fit in 16 bits. If N > 1, all those in each half of a lane must add up within 16 bits too.
  IRISFAST_INLINE u32v add_products(u32v total, const u32v (&weights)[N]) const {
    static_assert(N == 1 || kIsa == Isa::avx2);
#if defined(__AVX512VNNI__)
    __asm__("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(bytes_[0]), "v"(weights[0]));
    return total;
#elif defined(__AVXVNNI__)
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(total) : "x"(bytes_[0]), "x"(weights[0]));
    return total;
#elif defined(__AVX2__)
    i16v pairs{};
#pragma GCC unroll 4
    for (int n = 0; n < N; ++n) pairs += (i16v)_mm256_maddubs_epi16((__m256i)bytes_[n], (__m256i)weights[n]);
    return add_pair_products(total, (u32v)pairs, (u32v)splat<i16v>(1));
#else
    const i16v low = (i16v)((u16v)weights[0] << 8) >> 8, high = (i16v)weights[0] >> 8;
    const i16v pairs = (i16v)((u16v)bytes_[0] & 255) * low + (i16v)((u16v)bytes_[0] >> 8) * high;
#if defined(__aarch64__)
    return (u32v)vpadalq_s16((int32x4_t)total, (int16x8_t)pairs);
#else
    return add_pair_products(total, (u32v)pairs, (u32v)splat<i16v>(1));
#endif
#endif
  }

 private:
  u32v bytes_[N];
};
#endif

}  // namespace IRISFAST_ISA
}  // namespace irisfast
