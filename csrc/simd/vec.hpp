// Vectors of the instruction set being compiled. Include this from *.simd.cpp files only.
//
// Arithmetic, comparisons (all-ones lanes for true), `mask ? a : b` and subscripts come from the
// compiler's vector extensions. Everything here sits in a namespace of the instruction set's own.
#pragma once

#include <cstdint>
#include <utility>

#include "simd/cpu.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace irisfast {
inline namespace IRISFAST_ISA {

inline constexpr Isa kIsa = Isa::IRISFAST_ISA;
inline constexpr int kVectorBytes = kIsa == Isa::avx512 ? 64 : kIsa >= Isa::avx2 ? 32 : 16;

template <class T>
inline constexpr int kLanes = kVectorBytes / sizeof(T);

template <class T, int N>
struct VecOf {
  typedef T type __attribute__((vector_size(N * sizeof(T))));
};
template <class T, int N = kLanes<T>>
using Vec = typename VecOf<T, N>::type;

using f32v = Vec<float>;
using i32v = Vec<std::int32_t>;
using u32v = Vec<std::uint32_t>;
using i16v = Vec<std::int16_t>;
using u16v = Vec<std::uint16_t>;
using i8v = Vec<std::int8_t>;
using u8v = Vec<std::uint8_t>;

template <class V>
using Element = std::remove_cvref_t<decltype(V{}[0])>;
template <class V>
inline constexpr int kCount = sizeof(V) / sizeof(Element<V>);

template <class V>
IRISFAST_INLINE V splat(Element<V> value) {
  return value - V{};
}

// 0, 1, 2, ...
template <class V>
IRISFAST_INLINE V iota() {
  V v{};
  for (int i = 0; i < kCount<V>; ++i) v[i] = static_cast<Element<V>>(i);
  return v;
}

// Lane by lane, as static_cast does. 8-bit lanes go by way of 16 and 32 bits, and 16-bit lanes meet
// floats by way of 32 bits, because GCC turns the direct conversions into scalar code.
template <class To, class V>
IRISFAST_INLINE Vec<To, kCount<V>> convert(V v) {
  using From = Element<V>;
  using Result = Vec<To, kCount<V>>;
  [[maybe_unused]] constexpr bool kFromBytes = std::is_same_v<From, std::uint8_t> && std::is_integral_v<To>;
  [[maybe_unused]] constexpr bool kFromWords = std::is_same_v<From, std::uint16_t> && std::is_integral_v<To>;
  [[maybe_unused]] constexpr bool kWidens = sizeof(Result) == kVectorBytes && sizeof(To) > sizeof(From);
  if constexpr ((std::is_same_v<To, float> && sizeof(From) < 4) ||
                (std::is_same_v<From, float> && sizeof(To) < 4)) {
    return convert<To>(convert<std::int32_t>(v));
#if defined(__AVX512BW__)
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 2) {
    return (Result)_mm512_cvtepu8_epi16((__m256i)v);
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 4) {
    return (Result)_mm512_maskz_cvtepu8_epi32(0xffff, (__m128i)v);
  } else if constexpr (kWidens && kFromWords && sizeof(To) == 4) {
    return (Result)_mm512_maskz_cvtepu16_epi32(0xffff, (__m256i)v);
  } else if constexpr (sizeof(V) == kVectorBytes && sizeof(From) == 4 && sizeof(To) == 1) {
    return (Result)_mm512_maskz_cvtepi32_epi8(0xffff, (__m512i)v);
#elif defined(__AVX2__)
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 2) {
    return (Result)_mm256_cvtepu8_epi16((__m128i)v);
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 4) {
    return (Result)_mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)v));
  } else if constexpr (kWidens && kFromWords && sizeof(To) == 4) {
    return (Result)_mm256_cvtepu16_epi32((__m128i)v);
#elif defined(__x86_64__)
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 2) {
    return (Result)_mm_unpacklo_epi8(_mm_cvtsi64_si128((long long)v), __m128i{});
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 4) {
    return (Result)_mm_unpacklo_epi16(_mm_unpacklo_epi8(_mm_cvtsi32_si128((int)v), __m128i{}), __m128i{});
#elif defined(__aarch64__)
  } else if constexpr (kWidens && kFromBytes && sizeof(To) == 4) {
    return (Result)vmovl_u16(vget_low_u16(vmovl_u8((uint8x8_t)vdup_n_u32((std::uint32_t)v))));
#endif
  } else if constexpr (sizeof(From) * sizeof(To) == 4 && sizeof(From) != 2) {
    return convert<To>(convert<std::int16_t>(v));
  } else {
    return __builtin_convertvector(v, Result);
  }
}

// Unaligned. Memory of another element type is converted: load<f32v>(bytes), store(bytes, floats).
template <class V, class T>
IRISFAST_INLINE V load(const T* from) {
  Vec<T, kCount<V>> v;
  __builtin_memcpy(&v, from, sizeof v);
  return convert<Element<V>>(v);
}
template <class T, class V>
IRISFAST_INLINE void store(T* to, V v) {
  const auto converted = convert<T>(v);
  __builtin_memcpy(to, &converted, sizeof converted);
}

#if defined(__AVX512BW__)
// Selects the bytes of `count` elements, which are fewer than a vector holds.
template <class T>
IRISFAST_INLINE __mmask64 first_bytes(int count) {
  return (__mmask64{1} << (count > 0 ? count * sizeof(T) : 0)) - 1;
}
#endif

// For the end of a row: touches min(count, lanes) elements, and loads zero into the other lanes.
template <class V, class T>
IRISFAST_INLINE V load_first(const T* from, int count) {
  if (count >= kCount<V>) [[likely]]
    return load<V>(from);
#if defined(__AVX512BW__)
  if constexpr (sizeof(T) * kCount<V> <= kVectorBytes) {
    const __m512i whole = _mm512_maskz_loadu_epi8(first_bytes<T>(count), from);
    return load<V>(reinterpret_cast<const T*>(&whole));
  }
#endif
  T padded[kCount<V>] = {};
  for (int i = 0; i < count; ++i) padded[i] = from[i];
  return load<V>(padded);
}
template <class T, class V>
IRISFAST_INLINE void store_first(T* to, V v, int count) {
  if (count >= kCount<V>) [[likely]]
    return store(to, v);
#if defined(__AVX512BW__)
  if constexpr (sizeof(T) * kCount<V> <= kVectorBytes) {
    __m512i whole{};
    store(reinterpret_cast<T*>(&whole), v);
    return _mm512_mask_storeu_epi8(to, first_bytes<T>(count), whole);
  }
#endif
  T padded[kCount<V>];
  store(padded, v);
  for (int i = 0; i < count; ++i) to[i] = padded[i];
}

// These four take scalars too. min and max return `b` if either is NaN, so clamp turns NaN to `low`.
template <class V>
IRISFAST_INLINE V min(V a, V b) {
  return a < b ? a : b;
}
template <class V>
IRISFAST_INLINE V max(V a, V b) {
  return a > b ? a : b;
}
template <class V>
IRISFAST_INLINE V clamp(V v, V low, V high) {
  return min(max(v, low), high);
}
template <class V>
IRISFAST_INLINE V abs(V v) {
  return v < 0 ? -v : v;
}

IRISFAST_INLINE f32v sqrt(f32v v) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xffff, v);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(v);
#elif defined(__x86_64__)
  return _mm_sqrt_ps(v);
#else
  for (int i = 0; i < kLanes<float>; ++i) v[i] = __builtin_sqrtf(v[i]);
  return v;
#endif
}

// Whether any bit of a full-width vector is set.
template <class V>
IRISFAST_INLINE bool any(V v) {
#if defined(__AVX512F__)
  return _mm512_test_epi32_mask((__m512i)v, (__m512i)v) != 0;
#elif defined(__AVX2__)
  return !_mm256_testz_si256((__m256i)v, (__m256i)v);
#else
  const auto halves = (Vec<std::uint64_t>)v;
  return (halves[0] | halves[1]) != 0;
#endif
}

template <class V>
IRISFAST_INLINE Element<V> sum(V v) {
  if constexpr (kCount<V> == 2) {
    return v[0] + v[1];
  } else {
    Vec<Element<V>, kCount<V> / 2> halves[2];
    __builtin_memcpy(halves, &v, sizeof v);
    return sum(halves[0] + halves[1]);
  }
}

// Lane i of the result is lane Pick::lane(i) of a and b laid end to end.
template <class Pick, class V, int... I>
IRISFAST_INLINE V shuffle(V a, V b, std::integer_sequence<int, I...>) {
  return __builtin_shufflevector(a, b, Pick::lane(I)...);
}
template <class Pick, class V>
IRISFAST_INLINE V shuffle(V a, V b) {
  return shuffle<Pick>(a, b, std::make_integer_sequence<int, kCount<V>>{});
}

// a0 b0 a1 b1 ... from the low (0) or high (1) halves.
template <int Half, int N>
struct Interleaving {
  static constexpr int lane(int i) { return Half * N / 2 + i / 2 + i % 2 * N; }
};
template <int Half, class V>
IRISFAST_INLINE V interleave(V a, V b) {
  return shuffle<Interleaving<Half, kCount<V>>>(a, b);
}

// As Interleaving, on runs of `Run` lanes and within each stretch of `Stretch` lanes.
template <int Half, int N, int Run, int Stretch>
struct InterleavingRuns {
  static constexpr int lane(int i) {
    const int run = i % Stretch / Run;
    return i / Stretch * Stretch + Half * Stretch / 2 + run / 2 * Run + i % Run + run % 2 * N;
  }
};

// Transposes the runs within each stretch, among the Stretch / Run rows that lie `Run` apart from `rows` on.
template <int Run, int Stretch, class V>
IRISFAST_INLINE void transpose_runs(V* rows) {
  constexpr int kSide = Stretch / Run;
#pragma GCC unroll 4
  for (int round = 1; round < kSide; round *= 2) {
    V mixed[kSide];
#pragma GCC unroll 8
    for (int i = 0; i < kSide / 2; ++i) {
      const V a = rows[i * Run], b = rows[(i + kSide / 2) * Run];
      mixed[2 * i] = shuffle<InterleavingRuns<0, kCount<V>, Run, Stretch>>(a, b);
      mixed[2 * i + 1] = shuffle<InterleavingRuns<1, kCount<V>, Run, Stretch>>(a, b);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) rows[i * Run] = mixed[i];
  }
}

// Transposes a square block whose rows are vectors. Shuffles are cheapest within 16 bytes, so it
// transposes those first, and then moves them whole.
template <class V>
IRISFAST_INLINE void transpose(V (&rows)[kCount<V>]) {
  constexpr int kSide = kCount<V>, kShort = sizeof(V) < 16 ? kSide : 16 / sizeof(Element<V>);
#pragma GCC unroll 4
  for (int i = 0; i < kSide; i += kShort) transpose_runs<1, kShort>(rows + i);
  if constexpr (kSide > kShort) {
#pragma GCC unroll 16
    for (int i = 0; i < kShort; ++i) transpose_runs<kShort, kSide>(rows + i);
  }
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
