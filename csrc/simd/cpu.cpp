#include "simd/cpu.hpp"

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#elif defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace irisfast {
namespace {

#if defined(__aarch64__)
constexpr const char* kBaselineName = "neon";
#else
constexpr const char* kBaselineName = "baseline";
#endif
constexpr const char* kNames[] = {kBaselineName, "dotprod", "avx2", "avxvnni", "avx512"};

// The sets that this processor has, beyond the baseline.
struct Features {
  bool dotprod, avx2, avxvnni, avx512;
};

Features detect() {
  Features found{};
#if defined(__x86_64__)
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_POPCNT)) return found;
  // The operating system must also save the wide registers.
  constexpr unsigned kSavesYmm = 0x06, kSavesZmm = 0xe6;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  found.avx2 = has(saved, kSavesYmm) && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
               has(b, bit_AVX2 | bit_BMI | bit_BMI2);
  if (!found.avx2) return found;
  found.avx512 = has(saved, kSavesZmm) && has(c, bit_AVX512VNNI) &&
                 has(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  constexpr unsigned kAvxVnni = 1 << 4;  // some compilers' headers give it the wrong bit
  const unsigned last_subleaf = a;
  found.avxvnni = last_subleaf >= 1 && __get_cpuid_count(7, 1, &a, &b, &c, &d) && has(a, kAvxVnni);
#elif defined(__aarch64__) && defined(__linux__)
  found.dotprod = getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#elif defined(__aarch64__) && defined(__APPLE__)
  int has = 0;
  std::size_t size = sizeof has;
  found.dotprod = sysctlbyname("hw.optional.arm.FEAT_DotProd", &has, &size, nullptr, 0) == 0 && has;
#endif
  return found;
}

Isa supported_isa(const std::string& name) {
  if (name == "baseline") return Isa::baseline;
  std::string choices;
  for (const Isa isa : kIsas) {
    if (!is_supported(isa)) continue;
    if (name == isa_name(isa)) return isa;
    choices += (choices.empty() ? "" : ", ") + std::string(isa_name(isa));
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

bool is_supported(Isa isa) {
  static const Features found = detect();
  const bool supported[] = {true, found.dotprod, found.avx2, found.avxvnni, found.avx512};
  return supported[static_cast<int>(isa)];
}

Isa best_isa() {
  Isa best = Isa::baseline;
  for (const Isa isa : kIsas) best = is_supported(isa) ? isa : best;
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
