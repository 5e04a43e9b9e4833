// Narrows vectors to bytes, with saturation. Include this from *.simd.cpp files only.
#pragma once

#include "simd/vec.hpp"

// The x86 intrinsic of that name, at this set's width.
#if defined(__AVX512BW__)
#define IRISFAST_X86(operation, ...) _mm512_##operation(__VA_ARGS__)
#elif defined(__AVX2__)
#define IRISFAST_X86(operation, ...) _mm256_##operation(__VA_ARGS__)
#elif defined(__x86_64__)
#define IRISFAST_X86(operation, ...) _mm_##operation(__VA_ARGS__)
#endif

namespace irisfast {
inline namespace IRISFAST_ISA {

#if defined(__x86_64__)
using Bits = Vec<long long>;

struct PackedLanesInOrder {
  static constexpr int lane(int i) { return i % (kLanes<int> / 4) * 4 + i / (kLanes<int> / 4); }
};

// The bytes, in order, of two results of packs_epi32. Packs stay within 16-byte blocks.
IRISFAST_INLINE u8v pack_words(Bits low, Bits high) {
  const auto packed = (i32v)IRISFAST_X86(packus_epi16, low, high);
  return (u8v)shuffle<PackedLanesInOrder>(packed, packed);
}
#endif

// Four vectors of finite values as bytes, cut to 0..255 and rounded down.
IRISFAST_INLINE u8v saturate(const f32v* values) {
#if defined(__x86_64__)
  // A value too large for an int would convert to the most negative one.
  const auto whole = [&](int i) {
#if defined(__AVX512F__)
    return (Bits)convert<int>((f32v)_mm512_maskz_min_ps(0xffff, values[i], splat<f32v>(255)));
#else
    return (Bits)convert<int>((f32v)IRISFAST_X86(min_ps, values[i], splat<f32v>(255)));
#endif
  };
  return pack_words(IRISFAST_X86(packs_epi32, whole(0), whole(1)),
                    IRISFAST_X86(packs_epi32, whole(2), whole(3)));
#elif defined(__aarch64__)
  const auto words = [&](int i) {
    return vqmovn_high_u32(vqmovn_u32(vcvtq_u32_f32(values[i])), vcvtq_u32_f32(values[i + 1]));
  };
  return (u8v)vqmovn_high_u16(vqmovn_u16(words(0)), words(2));
#else
  u8v bytes;
  for (int i = 0; i < kVectorBytes; ++i) bytes[i] = clamp(values[i / 4][i % 4], 0.f, 255.f);
  return bytes;
#endif
}

template <int First, int... I>
IRISFAST_INLINE auto bytes_from(u8v bytes, std::integer_sequence<int, I...>) {
  return __builtin_shufflevector((u32v)bytes, (u32v)bytes, (First / 4 + I)...);
}

// Saturates `Pixels` runs of `Vectors` vectors each, and stores run p at address(p).
template <int Pixels, int Vectors, class Address>
IRISFAST_INLINE void store_saturated(const f32v* values, Address&& address) {
  static_assert(Pixels * Vectors % 4 == 0);
  constexpr int kTogether = Vectors % 4 == 0 ? 4 : Vectors % 2 == 0 ? 2 : 1;
  constexpr auto kPiece = std::make_integer_sequence<int, kTogether * kLanes<float> / 4>{};
#pragma GCC unroll 8
  for (int i = 0; i < Pixels * Vectors; i += 4) {
    const u8v bytes = saturate(values + i);
    const auto write = [&](int at, auto piece) {
      __builtin_memcpy(address(at / Vectors) + at % Vectors * kLanes<float>, &piece, sizeof piece);
    };
    write(i, bytes_from<0>(bytes, kPiece));
    if constexpr (kTogether < 4) write(i + 2, bytes_from<2 * kLanes<float>>(bytes, kPiece));
    if constexpr (kTogether < 2) {
      write(i + 1, bytes_from<kLanes<float>>(bytes, kPiece));
      write(i + 3, bytes_from<3 * kLanes<float>>(bytes, kPiece));
    }
  }
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
