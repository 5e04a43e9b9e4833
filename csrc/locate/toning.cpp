#include "locate/toning.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "imgproc/morphology.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

struct Range {
  int black, white;
};

// White is the 98th percentile.
Range grey_range(View<const uint8_t> image) {
  std::array<int, 256> counts{};
  int total = 0;
  for (int y = 0; y < image.height; y += 2) {
    for (int x = 0; x < image.width; x += 2, ++total) ++counts[image(y, x)];
  }
  Range range{0, 255};
  while (counts[range.black] == 0) ++range.black;
  for (int above = counts[255]; above <= total / 50; above += counts[range.white]) --range.white;
  return range;
}

}  // namespace

std::optional<Toned> toned(View<const uint8_t> picture) {
  constexpr int kHalo = 2;
  constexpr int kGlintSide = 9;
  constexpr double kGlintRise = 0.5, kWhiteGlintRise = 0.25;  // shares of the grey range
  constexpr double kGamma = 0.75, kToe = 0.02, kBrightest = 1.5;
  const int height = picture.height, width = picture.width;
  const Plane<uint8_t> opened(height, width), bordered(height + 2 * kHalo, width + 2 * kHalo, 0);
  IRISFAST_DISPATCH(morphology)(Morphology::open, picture, Footprint::rectangle(kGlintSide, kGlintSide),
                                opened);
  const auto [black, white] = grey_range(opened);
  if (white == black) return std::nullopt;

  const View<uint8_t> glints = bordered.part(kHalo, kHalo, height, width);
  const auto rise = static_cast<uint8_t>(kGlintRise * (white - black));
  const auto white_rise = static_cast<uint8_t>(kWhiteGlintRise * (white - black));
  const auto bright = static_cast<uint8_t>(white);
  for (int y = 0; y < height; ++y) {
    const uint8_t *grey = picture.row(y), *floor = opened.row(y);
    uint8_t* glint = glints.row(y);
    for (int x = 0; x < width; ++x) {
      glint[x] = static_cast<uint8_t>(grey[x] - floor[x]) > (grey[x] >= bright ? white_rise : rise);
    }
  }
  std::array<float, 256> curve;
  for (int level = 0; level < 256; ++level) {
    const double share = static_cast<double>(level - black) / (white - black);
    curve[level] =
        std::pow(static_cast<float>(std::clamp(share + kToe, 0.0, kBrightest)), static_cast<float>(kGamma));
  }
  Plane<float> tone(height, width);
  Plane<uint8_t> patched(height, width);
  const Buffer<uint8_t> in_column(width + 2 * kHalo, 0);
  for (int y = 0; y < height; ++y) {
    const uint8_t *grey = picture.row(y), *glint = glints.row(y) - kHalo;
    uint8_t* __restrict clean = opened.row(y);
    uint8_t* __restrict patch = patched.row(y);
    uint8_t* __restrict column = in_column.data();
    for (int x = 0; x < width + 2 * kHalo; ++x) {
      uint8_t near = 0;
      for (int dy = -kHalo; dy <= kHalo; ++dy) near |= glint[dy * glints.stride + x];
      column[x] = near;
    }
    for (int x = 0; x < width; ++x) {
      uint8_t near = 0;
      for (int dx = 0; dx <= 2 * kHalo; ++dx) near |= column[x + dx];
      const uint8_t own = grey[x], floor = clean[x];
      clean[x] = near ? floor : own;
      patch[x] = near;
    }
    for (int x = 0; x < width; ++x) tone(y, x) = curve[clean[x]];
  }
  return Toned{std::move(tone), std::move(patched)};
}

}  // namespace irisfast
