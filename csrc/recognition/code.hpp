// An iris code: the signs of 2-D Gabor responses on a polar grid, and which of them show iris.
//
// Users store codes and cannot make them again. Whatever changes a bit of one needs a new ENCODER
// number in irisfast/recognition/codes.py.
#pragma once

#include <bit>

#include "geometry/region.hpp"
#include "simd/cpu.hpp"

namespace irisfast::codes {

static_assert(std::endian::native == std::endian::little, "a Code is stored as it lies in memory");

// A column is one word. Its bits run outwards from the pupil, and hold the real and the imaginary
// response of each ring in turn. Columns run clockwise on screen from 12 o'clock.
inline constexpr int kRows = 32, kColumns = 256;
inline constexpr int kSectors = 16, kSectorWidth = kColumns / kSectors;
inline constexpr int kMostShift = 21;  // columns, or 29.5 degrees
inline constexpr std::uint32_t kEvenBits = 0x55555555;
inline constexpr int kRedundancyUnit = 16;

struct Code {
  // Column c is at [c % kSectorWidth][c / kSectorWidth], so that a vector has a lane for each sector.
  std::uint32_t bits[kSectorWidth][kSectors];
  // A bit for each ring. The even bits of a word belong to one column, and the odd bits to the next.
  std::uint32_t masks[kSectorWidth / 2][kSectors];
  // How many bits it takes to say as much as one independent bit, times kRedundancyUnit. A blurred or
  // regular pattern needs many, and agrees with a stranger's by chance more easily.
  std::uint32_t redundancy;

  IRISFAST_INLINE std::uint32_t bits_of(unsigned column) const {
    return bits[column % kSectorWidth][column / kSectorWidth % kSectors];
  }
  IRISFAST_INLINE std::uint32_t mask_of(unsigned column) const {
    return (masks[column % kSectorWidth / 2][column / kSectorWidth % kSectors] >> column % 2 & kEvenBits) * 3;
  }
};

struct Comparison {
  double evidence;  // how far the agreement exceeds chance, in standard deviations
  int shift;        // columns by which the second iris is turned clockwise from the first
};

// Fills the bits and masks. All arithmetic is on integers, so every processor gives the same code.
template <Isa>
void encode(View<const std::uint8_t> image, Region region, Ellipse pupil, Ellipse iris, Code& code);

// `native` allows the vector popcount instruction. The results are the same without it.
template <Isa>
std::uint32_t redundancy(const Code& code, bool native);

// Symmetric: swapping the codes only negates the shift.
template <Isa>
Comparison compare(const Code& first, const Code& second, bool native);

}  // namespace irisfast::codes
