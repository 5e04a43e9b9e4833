#include "locate/pyramid.hpp"

#include <algorithm>
#include <cmath>

namespace irisfast {
namespace {

// Each level holds radii from 5 pixels to just under 10, and the finest holds the octave below too.
constexpr double kLevelRadius = 5;
constexpr int kRadiiPerOctave = 5;
constexpr int kSmallestSide = 10;
constexpr int kShadeUnit = 64;

Plane<float> halve(View<const float> in) {
  Plane<float> out(in.height / 2, in.width / 2);
  for (int y = 0; y < out.height; ++y) {
    const float *top = in.row(2 * y), *bottom = in.row(2 * y + 1);
    float* row = out.row(y);
    for (int x = 0; x < out.width; ++x) {
      row[x] = (top[2 * x] + top[2 * x + 1] + bottom[2 * x] + bottom[2 * x + 1]) / 4;
    }
  }
  return out;
}

}  // namespace

DiscPyramid::Level::Level(Plane<float> picture)
    : tone(std::move(picture)),
      shade(tone.height, tone.width, kShadeUnit),
      // The spare columns take what whole vectors write past the end of a row.
      evidence(kDiscSpokes * (tone.height + 2 * kDiscBorder) + 1,
               tone.width + 2 * kDiscBorder + kWidestVector / sizeof(float), kNoEvidence) {
  IRISFAST_DISPATCH(find_edge_evidence)(tone, evidence);
  const int width = tone.width;
  for (int y = 1; y < tone.height - 1; ++y) {
    const float *above = tone.row(y - 1), *below = tone.row(y + 1);
    std::int16_t* row = shade.row(y);
    for (int x = 1; x < width - 1; ++x) {
      row[x] = static_cast<std::int16_t>((above[x - 1] + above[x + 1] + below[x - 1] + below[x + 1]) *
                                         (kShadeUnit / 4));
    }
  }
}

DiscPyramid::DiscPyramid(View<const std::uint8_t> even)
    : pupil_(even.height, even.width), limbus_(even.height, even.width) {
  Plane<float> tone(even.height, even.width);
  for (int y = 0; y < even.height; ++y)
    std::transform(even.row(y), even.row(y) + even.width, tone.row(y),
                   [](float grey) { return grey * (1.0f / 255); });
  levels_.emplace_back(std::move(tone));
  while (std::min(levels_.back().tone.height, levels_.back().tone.width) >= 2 * kSmallestSide) {
    levels_.emplace_back(halve(levels_.back().tone));
  }
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    const Level& at = levels_[level];
    for (int step = level == 0 ? -kRadiiPerOctave : 0; step < kRadiiPerOctave; ++step) {
      const double radius = kLevelRadius * std::exp2(static_cast<double>(step) / kRadiiPerOctave);
      SpokeOffsets circle;
      for (int spoke = 0; spoke < kDiscSpokes; ++spoke) {
        const double direction = 2 * kPi * spoke / kDiscSpokes;
        const long row =
            spoke * (at.tone.height + 2 * kDiscBorder) + std::lround(radius * std::sin(direction));
        circle.spokes[spoke] = row * at.evidence.stride + std::lround(radius * std::cos(direction));
      }
      sizes_.push_back({level, circle});
      radii_.push_back(radius * (1 << level));
    }
  }
}

DiscScores DiscPyramid::score(std::size_t radius, int top, int left, int rows, int columns) const {
  const Size& size = sizes_[radius];
  const DiscScores scores{pupil_.part(0, 0, rows, columns), limbus_.part(0, 0, rows, columns)};
  IRISFAST_DISPATCH(score_discs)(
      levels_[size.level].evidence.part(kDiscBorder + top, kDiscBorder + left, rows, columns), size.circle,
      scores);
  return scores;
}

Disc DiscPyramid::disc(std::size_t radius, double y, double x, double score) const {
  const int scale = 1 << sizes_[radius].level;
  return {(x + 0.5) * scale - 0.5, (y + 0.5) * scale - 0.5, radii_[radius], score / kFullScore};
}

DiscPyramid::Best DiscPyramid::best(std::size_t radius) const {
  // What a white disc loses against a black one.
  constexpr double kPupilShade = 0.4, kLimbusShade = 0.2;
  const Plane<std::int16_t>& shade = levels_[sizes_[radius].level].shade;
  const DiscScores scores = score(radius, 0, 0, shade.height, shade.width);
  const auto pick = [&](View<const std::int16_t> plane, double penalty) {
    const BestCentre peak =
        IRISFAST_DISPATCH(best_disc)(plane, shade, static_cast<int>(penalty * kFullScore / kShadeUnit));
    return disc(radius, peak.y, peak.x, peak.score);
  };
  return {pick(scores.pupil, kPupilShade), pick(scores.limbus, kLimbusShade)};
}

std::optional<Disc> DiscPyramid::best_near(std::size_t radius, Boundary kind, const Disc& around,
                                           double reach) const {
  constexpr double kCostAtReach = 0.15 * kFullScore;
  const int scale = 1 << sizes_[radius].level;
  const View<const float> picture = levels_[sizes_[radius].level].tone;
  const double x = (around.x + 0.5) / scale - 0.5, y = (around.y + 0.5) / scale - 0.5;
  reach = std::max(reach / scale, 0.75);  // so that some pixel is in reach
  const auto span = [reach](double middle, int size) {
    const int first = std::max(static_cast<int>(std::ceil(middle - reach)), 0);
    return std::pair(first, std::min(static_cast<int>(middle + reach) + 1, size) - first);
  };
  const auto [top, rows] = span(y, picture.height);
  const auto [left, columns] = span(x, picture.width);
  if (rows <= 0 || columns <= 0) return std::nullopt;
  const DiscScores scores = score(radius, top, left, rows, columns);
  const View<const std::int16_t> plane = kind == Boundary::pupil ? scores.pupil : scores.limbus;
  double highest = -HUGE_VAL;
  int best_row = 0, best_column = 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const double dx = left + column - x, dy = top + row - y;
      const double value = plane(row, column) - kCostAtReach / (reach * reach) * (dx * dx + dy * dy);
      if (value > highest) highest = value, best_row = row, best_column = column;
    }
  }
  return disc(radius, top + best_row, left + best_column, plane(best_row, best_column));
}

SqueezedOutlines DiscPyramid::refine(const Disc& disc, Boundary kind) const {
  constexpr double kLeastRadius = 12;
  std::size_t level = 0;
  while (level + 1 < levels_.size() && disc.radius >= kLeastRadius * (2 << level)) ++level;
  const double step = 1 << level;
  return IRISFAST_DISPATCH(refine_outline)(levels_[level].tone, {(step - 1) / 2, (step - 1) / 2, step}, disc,
                                           kind);
}

}  // namespace irisfast
