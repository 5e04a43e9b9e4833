#include "labelling/levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "geometry/bilinear.hpp"

namespace irisfast {
namespace {

constexpr int kGreys = std::tuple_size_v<Histogram>;
constexpr int kZoneRays = 16, kZoneDepth = 5;

int quantile(const Histogram& counts, double share) {
  int total = 0, level = 0;
  for (const int count : counts) total += count;
  for (int below = counts[0]; below < share * total; below += counts[level]) ++level;
  return level;
}

// The standard deviation that normal values with this interquartile range would have.
double spread_of(const Histogram& counts) { return (quantile(counts, 0.75) - quantile(counts, 0.25)) / 1.35; }

int highest_peak(const Histogram& counts) {
  constexpr double kSmoothing = 0.7, kWidest = 12;
  const auto peaks = histogram_peaks(counts, std::clamp(kSmoothing * spread_of(counts), 1.0, kWidest));
  return std::ranges::max(peaks, {}, &HistogramPeak::height).level;
}

}  // namespace

Histogram histogram_of(View<const std::uint8_t> image) {
  // Counting pairs of neighbours takes half the additions, which on a large image pays for its table.
  constexpr int kPairs = kGreys * kGreys;
  const int paired = std::ptrdiff_t{image.height} * image.width >= kPairs ? image.width / 2 * 2 : 0;
  std::vector<int> pairs(paired ? kPairs : 0);
  Histogram counts{};
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t* const row = image.row(y);
#pragma GCC unroll 8
    for (std::ptrdiff_t x = 0; x < paired; x += 2) {
      std::uint16_t pair;
      std::memcpy(&pair, row + x, sizeof pair);
      ++pairs[pair];
    }
    for (int x = paired; x < image.width; ++x) ++counts[row[x]];
  }
  for (int one = 0; paired && one < kGreys; ++one) {
    const int* const others = &pairs[one * kGreys];
    int total = 0;
    for (int other = 0; other < kGreys; ++other) counts[other] += others[other], total += others[other];
    counts[one] += total;
  }
  return counts;
}

std::vector<HistogramPeak> histogram_peaks(const Histogram& counts, double sigma) {
  const int reach = static_cast<int>(std::min<double>(4 * sigma + 0.5, kGreys));
  std::vector<double> bell(2 * reach + 1, 1), padded(kGreys + 2 * reach + 2);
  double total = 1;
  for (int i = 1; i <= reach; ++i) {
    total += 2 * (bell[reach - i] = bell[reach + i] = std::exp(-0.5 * i * i / (sigma * sigma)));
  }
  for (int level = 0; level < kGreys; ++level) {
    if (const double count = counts[level]; count != 0) {
      for (int i = 0; i <= 2 * reach; ++i) padded[level + 1 + i] += count * bell[i];
    }
  }
  double* smooth = &padded[reach + 1];
  smooth[-1] = smooth[kGreys] = 0;
  std::vector<HistogramPeak> peaks;
  for (int level = 0, start = 0; level < kGreys; ++level) {
    if (smooth[level] > smooth[level - 1]) start = level;
    if (smooth[level] < smooth[level - 1]) start = -1;
    // The middle of a flat top is its peak.
    if (start >= 0 && smooth[level] > smooth[level + 1])
      peaks.push_back({(start + level) / 2, smooth[level] / total});
  }
  return peaks;
}

EyeLevels measure_levels(View<const std::uint8_t> image, const Ellipse& pupil, const Ellipse& iris) {
  // The zones span these angles below the horizontal.
  constexpr double kFrom = -0.2, kTo = 0.7;
  // And these shares of a radius, which keep clear of the outlines and of a central glint.
  constexpr double kPupilFrom = 0.4, kPupilTo = 0.85, kOutsideFrom = 0.05, kOutsideTo = 0.2;
  constexpr double kIrisFrom = (1 - kIrisRings * kRingWidth) / 2;
  constexpr float kLeastContrast = 4;
  EyeLevels eye{pupil, iris, 0, {}, {}, 0, 0};
  Histogram in_pupil{};
  double spreads = 0;
  float brightest = 0;
  for (int side = 0; side < 2; ++side) {
    std::array<Point, kZoneRays> centres, inner, outer, beyond;
    for (int ray = 0; ray < kZoneRays; ++ray) {
      const double below = std::lerp(kFrom, kTo, ray / (kZoneRays - 1.0)),
                   direction = side ? below : kPi - below;
      centres[ray] = {pupil.x, pupil.y}, inner[ray] = pupil.point(direction),
      outer[ray] = iris.point(direction);
      beyond[ray] = {2 * outer[ray].x - iris.x, 2 * outer[ray].y - iris.y};
    }
    // Counts the greys from share `from` to share `to` of the way from a to b.
    const auto count = [&](const auto& a, const auto& b, double from, double to, Histogram counts = {}) {
      for (int ray = 0; ray < kZoneRays; ++ray) {
        for (int i = 0; i < kZoneDepth; ++i) {
          const double t = from + (to - from) * (i + 0.5) / kZoneDepth;
          ++counts[static_cast<int>(
              bilinear(image, a[ray].x + t * (b[ray].x - a[ray].x), a[ray].y + t * (b[ray].y - a[ray].y)) +
              0.5f)];
        }
      }
      return counts;
    };
    in_pupil = count(centres, inner, kPupilFrom, kPupilTo, in_pupil);
    for (int ring = 0; ring < kIrisRings; ++ring) {
      const Histogram counts =
          count(inner, outer, kIrisFrom + ring * kRingWidth, kIrisFrom + (ring + 1) * kRingWidth);
      eye.iris_levels[side][ring] = highest_peak(counts);
      brightest = std::max(brightest, eye.iris_levels[side][ring]);
      spreads += spread_of(counts);
    }
    eye.outside_levels[side] = highest_peak(count(outer, beyond, kOutsideFrom, kOutsideTo));
    brightest = std::max(brightest, eye.outside_levels[side]);
  }
  eye.pupil_level = highest_peak(in_pupil);
  eye.spread = spreads / (2 * kIrisRings);
  eye.contrast = std::max(brightest - eye.pupil_level, kLeastContrast);
  return eye;
}

}  // namespace irisfast
