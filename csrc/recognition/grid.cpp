// Every real number here is rounded to a coarse integer at once, so the last digits of a mathematics
// library, or of an ellipse, do not reach the code.
#include "recognition/grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace irisfast::codes {
namespace {

using std::int64_t;

constexpr int kSubpixels = 32, kUnitCircle = 1 << 14, kWhole = 1 << kShareBits;
constexpr int kWidestPatch = 320;  // pixels; in a wider one, samples would lie over two pixels apart

// Rows crowd towards the pupil, where the pattern is richest, and stop short of the limbus.
constexpr double kInnermost = 0.015, kOutermost = 0.9, kCrowding = 0.4;
constexpr double kUsualDilation = 0.42;

// In columns. The envelope is short, so that a filter spans several octaves and suits any camera.
constexpr double kInnerWavelength = 11, kOuterWavelength = 8, kEnvelope = 0.19;

// The map that stretches the unit circle to an ellipse without turning it. Sampling through it undoes
// the foreshortening of an eye that looks aside.
struct Stretch {
  explicit Stretch(Ellipse e) : x(fixed(e.x)), y(fixed(e.y)) {
    const double mean = (e.rx + e.ry) / 2, swing = (e.rx - e.ry) / 2;
    xx = fixed(mean + swing * std::cos(2 * e.angle)), yy = fixed(mean - swing * std::cos(2 * e.angle));
    xy = fixed(swing * std::sin(2 * e.angle));
  }
  static int64_t fixed(double pixels) { return std::llround(pixels * kSubpixels); }

  int64_t x, y, xx, yy, xy;
};

struct Direction {
  int64_t x, y;
};

const std::array<Direction, kSpokes>& directions() {
  static const auto table = [] {
    std::array<Direction, kSpokes> all;
    for (int i = 0; i < kSpokes; ++i) {
      const double angle = 2 * kPi * (i - 0.5) / kSpokes;
      all[i] = {std::lround(kUnitCircle * std::sin(angle)), std::lround(-kUnitCircle * std::cos(angle))};
    }
    return all;
  }();
  return table;
}

// The tissue does not stretch evenly: as the pupil widens, the pattern gathers towards it.
int share_of(int sample, int64_t dilation) {
  const double even = (sample + 0.5) / (2 * kRows), crowded = even * (1 - kCrowding * (1 - even));
  const int64_t usual = std::lround(kWhole * (kInnermost + (kOutermost - kInnermost) * crowded));
  const int64_t excess = dilation - std::lround(kWhole * kUsualDilation);
  return static_cast<int>(usual - excess * usual * (kWhole - usual) / kWhole / kWhole);
}

}  // namespace

Grid::Grid(Ellipse pupil, Ellipse iris) {
  const Stretch inner(pupil), outer(iris);
  const int64_t half_width = (outer.xx + std::abs(outer.xy)) / kSubpixels + 2;
  const int64_t half_height = (outer.yy + std::abs(outer.xy)) / kSubpixels + 2;
  left = static_cast<int>(outer.x / kSubpixels - half_width);
  top = static_cast<int>(outer.y / kSubpixels - half_height);
  shrink = static_cast<int>(2 * std::max(half_width, half_height) / kWidestPatch + 1);
  width = static_cast<int>(2 * half_width / shrink + 2),
  height = static_cast<int>(2 * half_height / shrink + 2);

  const auto on_patch = [&](int64_t centre, int64_t offset, int origin, int size) {
    const int64_t place = (centre * kUnitCircle + offset) / (kSubpixels * kUnitCircle >> kPlaceBits);
    const int64_t first_centre = (2 * int64_t{origin} + shrink - 1) * (1 << kPlaceBits) / 2;
    const int64_t inside = place - first_centre, last = ((size - 1) << kPlaceBits) - 1;
    return static_cast<int>(std::clamp<int64_t>(shrink == 1 ? inside : inside / shrink, 0, last));
  };
  for (int i = 0; i < kSpokes; ++i) {
    const Direction d = directions()[i];
    const auto x = [&](const Stretch& s) { return on_patch(s.x, s.xx * d.x + s.xy * d.y, left, width); };
    const auto y = [&](const Stretch& s) { return on_patch(s.y, s.xy * d.x + s.yy * d.y, top, height); };
    spokes[i] = {x(inner), y(inner), x(outer) - x(inner), y(outer) - y(inner)};
  }

  const int64_t dilation = kWhole * (inner.xx + inner.yy) / std::max<int64_t>(outer.xx + outer.yy, 1);
  for (int sample = 0; sample < 2 * kRows; ++sample) {
    shares[sample % 2][sample / 2] = share_of(sample, std::min<int64_t>(dilation, kWhole));
  }
}

const GaborTaps& gabor_taps() {
  static const GaborTaps taps = [] {
    GaborTaps all{};
    const double mean_of_cosine = std::exp(-2 * kPi * kPi * kEnvelope * kEnvelope);
    for (int row = 0; row < kRows; ++row) {
      const double wavelength = kInnerWavelength + (kOuterWavelength - kInnerWavelength) * row / kRows;
      int total = 0;
      for (int i = 0; i <= 2 * kGaborReach; ++i) {
        const double turns = (i - kGaborReach) / wavelength, spread = turns / kEnvelope;
        const double wave = row % 2 ? std::sin(2 * kPi * turns) : std::cos(2 * kPi * turns) - mean_of_cosine;
        total += all.at[i][row] =
            static_cast<int>(std::lround(kGaborGain * wave * std::exp(-spread * spread / 2)));
      }
      all.at[kGaborReach][row] -= total;
    }
    return all;
  }();
  return taps;
}

}  // namespace irisfast::codes
