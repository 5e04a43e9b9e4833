// Chooses, at run time, among the builds of each *.simd.cpp kernel.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

// In rising order. The baseline is SSE2 on x86-64 and NEON on Arm.
enum class Isa { baseline, avx2, avx512 };

const char* isa_name(Isa isa);
Isa best_isa();

// The set that IRISFAST_SIMD names, or else the best. Throws as use_isa does.
Isa active_isa();

// Throws std::invalid_argument for an unknown name or a set that this processor lacks.
void use_isa(const char* name);

// Whether the processor counts bits in AVX-512 vectors (VPOPCNTDQ). Some that have AVX-512 do not.
bool has_vector_popcount();

template <class Kernel>
IRISFAST_INLINE Kernel pick_build(Kernel baseline, Kernel avx2, Kernel avx512) {
  const Isa isa = active_isa();
  return isa == Isa::avx512 ? avx512 : isa == Isa::avx2 ? avx2 : baseline;
}

}  // namespace irisfast

// A kernel is declared `template <Isa> void name(...)` and called as IRISFAST_DISPATCH(name)(...).
// Inside a *.simd.cpp file, call `name<kIsa>(...)` instead.
#if defined(__x86_64__)
#define IRISFAST_DISPATCH(kernel)                                                            \
  ::irisfast::pick_build(&kernel<::irisfast::Isa::baseline>, &kernel<::irisfast::Isa::avx2>, \
                         &kernel<::irisfast::Isa::avx512>)
#else
#define IRISFAST_DISPATCH(kernel) kernel<::irisfast::Isa::baseline>
#endif
