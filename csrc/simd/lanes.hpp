#pragma once

#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Calls visit(lane) for each true lane of a comparison's result, in order.
template <class Visit>
IRISFAST_INLINE void for_each_lane(i32v mask, Visit&& visit) {
#if defined(__AVX512DQ__)
  unsigned bits = _mm512_movepi32_mask((__m512i)mask);
#elif defined(__AVX2__)
  unsigned bits = _mm256_movemask_ps((__m256)mask);
#else
  unsigned bits = sum(mask & i32v{1, 2, 4, 8});
#endif
  for (; bits != 0; bits &= bits - 1) visit(__builtin_ctz(bits));
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
