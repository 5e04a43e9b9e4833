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
// As the general one below. It reads 16 bytes of each pixel, since the instruction picks a group from those.
template <int Depth, int Vectors, int Pixels, class Weights>
IRISFAST_INLINE void add_products(u32v* sums, const std::uint8_t* const (&pixels)[Pixels], std::ptrdiff_t at,
                                  Weights&& weights) {
  u8v bytes[Pixels];
#pragma GCC unroll 4
  for (int p = 0; p < Pixels; ++p) bytes[p] = load<u8v>(pixels[p] + at) ^ 128;
  const auto add_group = [&]<int Group>() __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      const u32v row = weights(v, Group);
#pragma GCC unroll 4
      for (int p = 0; p < Pixels; ++p) {
        // Named here, because Clang does not capture a variable that only an asm statement uses.
        u32v& total = sums[p * Vectors + v];
        const u8v& pixel = bytes[p];
        __asm__("sdot %0.4s, %1.16b, %2.4b[%3]" : "+w"(total) : "w"(row), "w"(pixel), "n"(Group));
      }
    }
  };
  [&]<int... Group>(std::integer_sequence<int, Group...>) __attribute__((always_inline)) {
    (add_group.template operator()<Group>(), ...);
  }(std::make_integer_sequence<int, Depth>{});
}
#else
// Adds to each lane of `total` the products of its unsigned `bytes` and signed `weights`. Weights lie
// within ±63, so that two products fit in 16 bits. Only AVX2 takes more than one vector of each, and the
// products in each half of a lane must then add up within 16 bits.
template <int N>
IRISFAST_INLINE u32v add_byte_products(u32v total, const u32v (&bytes)[N], const u32v (&weights)[N]) {
  static_assert(N == 1 || kIsa == Isa::avx2);
#if defined(__AVX512VNNI__)
  __asm__("vpdpbusd %2, %1, %0" : "+v"(total) : "v"(bytes[0]), "v"(weights[0]));
  return total;
#elif defined(__AVXVNNI__)
  __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(total) : "x"(bytes[0]), "x"(weights[0]));
  return total;
#elif defined(__AVX2__)
  i16v pairs{};
#pragma GCC unroll 4
  for (int n = 0; n < N; ++n) pairs += (i16v)_mm256_maddubs_epi16((__m256i)bytes[n], (__m256i)weights[n]);
  return add_pair_products(total, (u32v)pairs, (u32v)splat<i16v>(1));
#else
  const i16v low = (i16v)((u16v)weights[0] << 8) >> 8, high = (i16v)weights[0] >> 8;
  const i16v pairs = (i16v)((u16v)bytes[0] & 255) * low + (i16v)((u16v)bytes[0] >> 8) * high;
#if defined(__aarch64__)
  return (u32v)vpadalq_s16((int32x4_t)total, (int16x8_t)pairs);
#else
  return add_pair_products(total, (u32v)pairs, (u32v)splat<i16v>(1));
#endif
#endif
}

// Adds to sums[p * Vectors + v] the products of `Depth` groups of four bytes at pixels[p] + at with the
// weights weights(v, group).
template <int Depth, int Vectors, int Pixels, class Weights>
IRISFAST_INLINE void add_products(u32v* sums, const std::uint8_t* const (&pixels)[Pixels], std::ptrdiff_t at,
                                  Weights&& weights) {
  u32v rows[Vectors][Depth];
#pragma GCC unroll 16
  for (int i = 0; i < Vectors * Depth; ++i)
    rows[i % Vectors][i / Vectors] = weights(i % Vectors, i / Vectors);
#pragma GCC unroll 8
  for (int p = 0; p < Pixels; ++p) {
    u32v bytes[Depth];
#pragma GCC unroll 4
    for (int group = 0; group < Depth; ++group) bytes[group] = broadcast_four(pixels[p] + at + 4 * group);
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v)
      sums[p * Vectors + v] = add_byte_products(sums[p * Vectors + v], bytes, rows[v]);
  }
}
#endif

}  // namespace IRISFAST_ISA
}  // namespace irisfast
