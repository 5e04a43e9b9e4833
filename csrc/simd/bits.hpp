// Counting bits, and looking bytes up in a small table. Include this from *.simd.cpp files only.
#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

#if defined(__AVX2__) || defined(__aarch64__)
#define IRISFAST_HAS_BYTE_SHUFFLE 1

// Each lane is table[index] for an index under 16, and zero for an index of 128 or more.
IRISFAST_INLINE u8v look_up_16(const std::uint8_t* table, u8v indices) {
#if defined(__AVX512BW__)
  const __m512i repeated = _mm512_maskz_broadcast_i32x4(0xffff, _mm_loadu_si128((const __m128i*)table));
  return (u8v)_mm512_shuffle_epi8(repeated, (__m512i)indices);
#elif defined(__AVX2__)
  const __m256i repeated = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i*)table));
  return (u8v)_mm256_shuffle_epi8(repeated, (__m256i)indices);
#else
  return (u8v)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)indices);
#endif
}
#endif

// Counts the set bits in each lane of up to 31 vectors. `Native` takes the VPOPCNTDQ instruction, which
// the AVX-512 build may use only where has_vector_popcount() holds. Other builds ignore it.
template <bool Native>
class BitCounter {
 public:
  IRISFAST_INLINE void add(u32v bits) {
#if defined(__AVX512BW__)
    if constexpr (kByLane) {
      // In assembly, because a compiler flag would let the instruction into the rest of the build.
      __asm__("vpopcntd %1, %0" : "=v"(bits) : "v"(bits));
      counts_ += bits;
      return;
    }
#endif
#if defined(__AVX2__)
    static constexpr std::uint8_t kCounts[] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    counts_ += (u32v)(look_up_16(kCounts, (u8v)bits & 15) + look_up_16(kCounts, (u8v)(bits >> 4) & 15));
#elif defined(__aarch64__)
    counts_ += (u32v)vcntq_u8((uint8x16_t)bits);
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    counts_ += (bits + (bits >> 4)) & 0x0f0f0f0f;
#endif
  }

  IRISFAST_INLINE i32v counts() const {
    if constexpr (kByLane) return (i32v)counts_;
    const u32v pairs = (counts_ & 0x00ff00ff) + (counts_ >> 8 & 0x00ff00ff);
    return (i32v)((pairs & 0xffff) + (pairs >> 16));
  }

 private:
  static constexpr bool kByLane = Native && kVectorBytes == 64;  // or else by byte
  u32v counts_{};
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
