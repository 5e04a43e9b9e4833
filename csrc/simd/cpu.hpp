// Chooses, at run time, among the builds of each *.simd.cpp kernel.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

// In rising order of speed. The baseline is SSE2 on x86-64 and NEON on Arm. `dotprod` adds 8-bit dot
// products to NEON, and `avxvnni` adds them to AVX2. Only the convolution is built for those two.
enum class Isa { baseline, dotprod, avx2, avxvnni, avx512 };
inline constexpr Isa kIsas[] = {Isa::baseline, Isa::dotprod, Isa::avx2, Isa::avxvnni, Isa::avx512};

const char* isa_name(Isa isa);
// A processor can lack a set that comes before its best: many have AVX-512 but not AVX-VNNI.
bool is_supported(Isa isa);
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
  return isa == Isa::avx512 ? avx512 : isa >= Isa::avx2 ? avx2 : baseline;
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

// The same for a kernel in a file that was added with irisfast_dot_product_sources.
#if defined(__x86_64__)
#define IRISFAST_DISPATCH_DOT(kernel)                                                       \
  (::irisfast::active_isa() == ::irisfast::Isa::avxvnni ? &kernel<::irisfast::Isa::avxvnni> \
                                                        : IRISFAST_DISPATCH(kernel))
#elif defined(__aarch64__)
#define IRISFAST_DISPATCH_DOT(kernel)                                                       \
  (::irisfast::active_isa() == ::irisfast::Isa::dotprod ? &kernel<::irisfast::Isa::dotprod> \
                                                        : &IRISFAST_DISPATCH(kernel))
#else
#define IRISFAST_DISPATCH_DOT IRISFAST_DISPATCH
#endif
