// Searching many codes. A first pass over a sixth of each code's bits picks those worth comparing.
#pragma once

#include "recognition/code.hpp"

namespace irisfast::codes {

// A band is two rings, and a cell is its four bits in one column. The first pass reads every fourth column.
inline constexpr int kCellRows = 4, kBands = 5, kColumnsApart = 4, kCellsPerBand = kColumns / kColumnsApart;
// The cells of a band that one column of a probe meets, over all shifts.
inline constexpr int kCellsMet = 2 * kMostShift / kColumnsApart + 1;

// The sketches of 64 entries, with a lane for each.
struct SketchBlock {
  static constexpr int kEntries = 64;
  // The four bits, and 128 more where they are hidden. Each band ends with its first cells again.
  std::uint8_t cells[kBands][kCellsPerBand + kCellsMet - 1][kEntries];
  std::uint8_t spread[kEntries];  // grows with the root of the entry's redundancy
};

// Fills the lanes of codes[begin] to codes[end - 1].
template <Isa>
void sketch(const Code* codes, int begin, int end, SketchBlock* blocks);

// Writes the places from begin to end - 1 whose rough evidence against `probe` reaches `least`, and returns
// their number.
template <Isa>
int shortlist(const Code& probe, const SketchBlock* blocks, int begin, int end, double least, int* places);

}  // namespace irisfast::codes
