#include "locate/toning.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "imgproc/morphology.hpp"
#include "imgproc/tones.hpp"

namespace irisfast {

using std::uint8_t;

std::optional<Toned> toned(View<const uint8_t> picture) {
  constexpr int kHalo = 2;
  constexpr int kGlintSide = 9;
  constexpr double kGlintRise = 0.5, kWhiteGlintRise = 0.25;  // shares of the grey range
  constexpr double kGamma = 0.75, kToe = 0.02, kBrightest = 1.5;
  const int height = picture.height, width = picture.width;
  const Plane<uint8_t> opened(height, width), bordered(height + 2 * kHalo, width + 2 * kHalo, 0);
  IRISFAST_DISPATCH(morphology)(Morphology::open, picture, Footprint::rectangle(kGlintSide, kGlintSide),
                                opened);
  const GreyLevels level(opened);
  const int black = level(0), white = level(kWhiteShare);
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
  for (int grey = 0; grey < 256; ++grey) {
    const double share = static_cast<double>(grey - black) / (white - black);
    curve[grey] =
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
