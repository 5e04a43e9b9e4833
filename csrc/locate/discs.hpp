// Scores dark discs at one level of an image pyramid.
#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

enum class Boundary { pupil, limbus };

// In pixels of the pyramid's finest level. `score` is 1 for a perfect outline.
struct Disc {
  double x, y, radius, score;
};

// Evidence is stored this much above its value, which may be negative.
inline constexpr std::uint8_t kNoEvidence = 40;

inline constexpr int kDiscSpokes = 16;

// The evidence planes have an empty border this wide, more than the largest radius.
inline constexpr int kDiscBorder = 10;

// For each spoke's direction, how clearly a thin edge turns brighter that way at each pixel, from
// -38 to 127. `evidence` holds kDiscSpokes bordered planes one under another and starts empty.
template <Isa>
void find_edge_evidence(View<const float> tone, View<std::uint8_t> evidence);

// One radius: where each spoke meets the circle, as an offset in `evidence` from the centre's pixel.
struct SpokeOffsets {
  std::ptrdiff_t spokes[kDiscSpokes];
};

// Sums over the spokes, with kFullScore for a perfect circle.
struct DiscScores {
  View<std::int16_t> pupil;   // the whole outline, the top counting less
  View<std::int16_t> limbus;  // mostly the two sides, and the weaker one more
};
inline constexpr int kFullScore = 127 * 128;

// Scores the centres of a rectangle of the outputs' size, whose first pixel is at `evidence.data`.
// The outputs have padded rows.
template <Isa>
void score_discs(View<const std::uint8_t> evidence, const SpokeOffsets& circle, DiscScores out);

struct BestCentre {
  int score, y, x;
};

// The highest of `scores` less `penalty` times the tone. Both have padded rows.
template <Isa>
BestCentre best_disc(View<const std::int16_t> scores, View<const std::int16_t> tone, int penalty);

}  // namespace irisfast
