// Reads scattered bytes into a vector. Include this from *.simd.cpp files only.
#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Lane i holds the sizeof(T) bytes at base + offsets[i], lowest first. Plain loads, because the
// gather instructions are slower on AMD processors and on Intel's with the Downfall microcode.
template <class T>
IRISFAST_INLINE Vec<T, kLanes<int>> look_up(const std::uint8_t* base, const int* offsets) {
  Vec<T, kLanes<int>> values;
#pragma GCC unroll 16
  for (int i = 0; i < kLanes<int>; ++i) {
    T value;
    __builtin_memcpy(&value, base + offsets[i], sizeof value);
    values[i] = value;
  }
  return values;
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
