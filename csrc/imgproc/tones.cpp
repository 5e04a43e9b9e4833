#include "imgproc/tones.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "imgproc/morphology.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

// These shares of the pixels are darker than black and than white. A small pupil covers little more than the
// first.
constexpr double kBlackShare = 0.001, kWhiteShare = 0.98;
constexpr int kLeastRange = 16;  // a flat picture's noise is not stretched into edges
constexpr double kMedianTone = 0.6, kLeastGamma = 0.6, kMostGamma = 1.2;
constexpr double kGlintShare = 0.2;  // of the range: a peak this high is removed whole

// The grey level above a given share of the pixels of an image's grey opening.
class GreyLevels {
 public:
  explicit GreyLevels(View<const uint8_t> opened) {
    // An opening is flat in patches, so a quarter of its pixels tell as much as all.
    for (int y = 0; y < opened.height; y += 2)
      for (int x = 0; x < opened.width; x += 2) ++darker_[opened(y, x)];
    std::partial_sum(darker_.begin(), darker_.end(), darker_.begin());
  }

  int operator()(double share) const {
    return std::upper_bound(darker_.begin(), darker_.end(), share * darker_.back()) - darker_.begin();
  }

 private:
  std::array<int, 256> darker_{};
};

}  // namespace

bool even_tones(View<const uint8_t> image, View<const uint8_t> opened, View<uint8_t> out,
                View<uint8_t> glints) {
  const GreyLevels level(opened);
  const int black = level(kBlackShare);
  const float range = std::max(level(kWhiteShare) - black, kLeastRange);
  const double median = std::clamp<double>((level(0.5) - black) / range, 0.01, 0.99);
  const float gamma = std::clamp(std::log(kMedianTone) / std::log(median), kLeastGamma, kMostGamma);

  // The curve starts a little above black, where a low gamma would magnify noise.
  constexpr float kToe = 0.05f;
  const float foot = std::pow(kToe, gamma), gain = 255 / (std::pow(1 + kToe, gamma) - foot);
  std::array<uint8_t, 256> curve;
  for (int grey = 0; grey < 256; ++grey)
    curve[grey] =
        gain * (std::pow(std::clamp((grey - black) / range, 0.0f, 1.0f) + kToe, gamma) - foot) + 0.5f;

  const uint8_t glint = kGlintShare * range;
  const int width = image.width;
  const Plane<uint8_t> peaks(image.height + 2, width + 2, 0);  // with a border of zeros
  for (int y = 0; y < image.height; ++y) {
    const uint8_t* __restrict grey = image.row(y), * __restrict floor = opened.row(y);
    uint8_t* __restrict peak = &peaks(y + 1, 1);
    for (int x = 0; x < width; ++x) peak[x] = grey[x] - std::min(floor[x], grey[x]);
  }
  for (int y = 0; y < image.height; ++y) {
    const uint8_t* __restrict grey = image.row(y), * __restrict peak = &peaks(y + 1, 1);
    const uint8_t* __restrict above = peak - peaks.stride, * __restrict below = peak + peaks.stride;
    uint8_t* __restrict to = out.row(y), * __restrict sunk = glints.row(y);
    for (int x = 0; x < width; ++x) {
      // A glint's foot goes with it, or it would be left as a rim.
      const auto tallest_of = [x](const uint8_t* row) {
        return std::max(std::max(row[x - 1], row[x + 1]), row[x]);
      };
      const uint8_t tallest = std::max(std::max(tallest_of(above), tallest_of(below)), tallest_of(peak));
      to[x] = grey[x] - peak[x] + std::min<uint8_t>(peak[x], glint - std::min(tallest, glint));
      sunk[x] = tallest >= glint;
    }
    for (int x = 0; x < width; ++x) to[x] = curve[to[x]];
  }
  return level(kWhiteShare) > level(0);
}

bool even_view(View<const uint8_t> image, int glint_side, View<uint8_t> out, View<uint8_t> glints) {
  const Plane<uint8_t> opened(image.height, image.width);
  IRISFAST_DISPATCH(morphology)(Morphology::open, image, Footprint::rectangle(glint_side, glint_side),
                                opened);
  return even_tones(image, opened, out, glints);
}

}  // namespace irisfast
