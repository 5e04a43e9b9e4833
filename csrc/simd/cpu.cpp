#include "simd/cpu.hpp"

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace irisfast {
namespace {

#if defined(__x86_64__)
constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

Isa detect() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT)) {
    return Isa::baseline;
  }
  // The operating system must also save the wide registers.
  constexpr unsigned kSavesYmm = 0x06, kSavesZmm = 0xe6;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!has(saved, kSavesYmm) || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
      !has(b, bit_AVX2 | bit_BMI | bit_BMI2)) {
    return Isa::baseline;
  }
  const bool wide = has(saved, kSavesZmm) && has(c, bit_AVX512VNNI) &&
                    has(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  return wide ? Isa::avx512 : Isa::avx2;
}
#else
#if defined(__aarch64__)
constexpr const char* kNames[] = {"neon"};
#else
constexpr const char* kNames[] = {"baseline"};
#endif

Isa detect() { return Isa::baseline; }
#endif

Isa supported_isa(const std::string& name) {
  if (name == "baseline") return Isa::baseline;
  std::string choices;
  for (int i = 0; i <= static_cast<int>(best_isa()); ++i) {
    if (name == kNames[i]) return static_cast<Isa>(i);
    choices += (i ? ", " : "") + std::string(kNames[i]);
  }
  throw std::invalid_argument("IRISFAST_SIMD: this processor has no instruction set '" + name +
                              "'; it supports " + choices);
}

std::atomic<Isa>& chosen() {
  static std::atomic<Isa> isa = [] {
    const char* name = std::getenv("IRISFAST_SIMD");
    return name && *name ? supported_isa(name) : best_isa();
  }();
  return isa;
}

}  // namespace

const char* isa_name(Isa isa) { return kNames[static_cast<int>(isa)]; }

Isa best_isa() {
  static const Isa best = detect();
  return best;
}

bool has_vector_popcount() {
#if defined(__x86_64__)
  static const bool has = [] {
    unsigned a = 0, b = 0, c = 0, d = 0;
    return best_isa() >= Isa::avx512 && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (c & bit_AVX512VPOPCNTDQ);
  }();
  return has;
#else
  return false;
#endif
}

Isa active_isa() { return chosen().load(std::memory_order_relaxed); }

void use_isa(const char* name) { chosen().store(supported_isa(name), std::memory_order_relaxed); }

}  // namespace irisfast
