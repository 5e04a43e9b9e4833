#include "locate/ring.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/bilinear.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

// Unit vectors over the lower half and the sides, which lids and lashes seldom hide.
constexpr std::size_t kProbes = 9;
constexpr std::array<Point, kProbes> kProbe{{{0.98, -0.2},
                                             {0.99, 0.15},
                                             {0.88, 0.48},
                                             {0.62, 0.78},
                                             {0, 1},
                                             {-0.62, 0.78},
                                             {-0.88, 0.48},
                                             {-0.99, 0.15},
                                             {-0.98, -0.2}}};
constexpr std::array<std::size_t, 4> kSideProbes{0, 1, 7, 8};
using Tones = std::array<double, kProbes>;

double median(Tones tones) {
  std::ranges::nth_element(tones, tones.begin() + kProbes / 2);
  return tones[kProbes / 2];
}

// An iris is of one tone all round. The ring around an iris is part sclera and part skin.
double unevenness(View<const uint8_t> even, const Ellipse& pupil, const Ellipse& limbus) {
  // The weights of three changes in tone, which are taken as shares of the contrast: around the inner ring,
  // around the middle ring, and a fall outwards at the sides, as from sclera to the eye's corners.
  constexpr double kAroundInner = 0.3, kAroundMiddle = 0.5, kFall = 0.4;
  constexpr double kLeastContrast = 0.05;
  // A ring that is not this much brighter than its middle may be a pupil with reflections in it.
  // It pays up to kFaint.
  constexpr double kClear = 0.2, kFaint = 0.05;
  const auto ring = [&](double across, double scale = 1) {
    const double x = std::lerp(pupil.x, limbus.x, across), y = std::lerp(pupil.y, limbus.y, across);
    const double rx = scale * std::lerp(pupil.rx, limbus.rx, across),
                 ry = scale * std::lerp(pupil.ry, limbus.ry, across);
    Tones tones;
    for (std::size_t i = 0; i < kProbes; ++i)
      tones[i] = bilinear(even, x + rx * kProbe[i].x, y + ry * kProbe[i].y) / 255;
    return tones;
  };
  const Tones rim = ring(0.1), inner = ring(0.25), middle = ring(0.5), outer = ring(0.75);
  const double black = median(ring(0, 0.5)), inner_level = median(inner), level = median(middle);
  double cost = 0;
  for (std::size_t i = 0; i < kProbes; ++i) {
    cost += (kAroundInner * std::abs(inner[i] - inner_level) + kAroundMiddle * std::abs(middle[i] - level)) /
            kProbes;
  }
  for (const std::size_t i : kSideProbes) {
    cost += kFall * std::max(std::max(rim[i], inner[i]) - std::min(middle[i], outer[i]), 0.0) /
            kSideProbes.size();
  }
  const double contrast = std::max(median(ring(1, 1.2)) - black, 0.0) + kLeastContrast;
  return cost / contrast +
         kFaint * std::clamp(1 - (std::min(level, median(outer)) - black) / kClear, 0.0, 1.0);
}

// A ring of lamps mirrored in the pupil leaves a dark disc within its halo. This is the cost of an
// outline that runs mostly over such glints, or just inside them.
double ringed_by_glints(View<const uint8_t> glints, const Ellipse& pupil) {
  constexpr double kUsualShare = 0.5, kCost = 0.8, kJustOutside = 1.5;
  double share = 0;
  for (const Point& probe : kProbe) {
    const auto glint = [&](double scale) {
      return bilinear(glints, pupil.x + scale * pupil.rx * probe.x, pupil.y + scale * pupil.ry * probe.y);
    };
    share += std::min(std::max(glint(1), glint(kJustOutside)), 1.0f) / kProbes;
  }
  return kCost * std::max(share - kUsualShare, 0.0);
}

}  // namespace

double ring_oddness(View<const uint8_t> even, View<const uint8_t> glints, const Ellipse& pupil,
                    const Ellipse& limbus) {
  return unevenness(even, pupil, limbus) + ringed_by_glints(glints, pupil);
}

}  // namespace irisfast
