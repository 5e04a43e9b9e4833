// Averages interleaved colour channels with AVX2 or AVX-512. Include this from *.simd.cpp files only.
#pragma once

#include "simd/pack.hpp"

#if defined(__AVX2__)
namespace irisfast {
inline namespace IRISFAST_ISA {

// Byte shuffles and packs stay within 16-byte blocks, so whole 32-bit lanes move before and after.
struct ThreeLanesToEachBlock {
  static constexpr int lane(int i) { return i - i / 4; }
};
struct ThreeBytesToEachLane {
  static constexpr int lane(int i) { return i - i % 16 / 4; }
};

// The rounded mean of the first three channels of a vector's worth of pixels. With three channels
// it reads a quarter of a vector past them.
template <int Channels>
IRISFAST_INLINE u8v mean_of_three(const std::uint8_t* colour) {
  const auto sums = [colour](int quarter) {
    auto pixels = (i32v)load<u8v>(colour + quarter * Channels * kLanes<int>);
    if constexpr (Channels == 3) {
      const auto blocks = (u8v)shuffle<ThreeLanesToEachBlock>(pixels, pixels);
      pixels = (i32v)shuffle<ThreeBytesToEachLane>(blocks, blocks);
    }
    const Bits pairs = IRISFAST_X86(maddubs_epi16, (Bits)pixels, (Bits)splat<i32v>(0x010101));
    return IRISFAST_X86(madd_epi16, pairs, (Bits)splat<i16v>(1));
  };
  const auto thirds = [](Bits low, Bits high) {
    constexpr std::int16_t kThird = (1 << 15) / 3 + 1;
    return IRISFAST_X86(mulhrs_epi16, IRISFAST_X86(packs_epi32, low, high), (Bits)splat<i16v>(kThird));
  };
  return pack_words(thirds(sums(0), sums(1)), thirds(sums(2), sums(3)));
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast

#endif
