#include "circles/polar.hpp"
#include "geometry/bilinear_lanes.hpp"
#include "imgproc/sobel.hpp"

namespace irisfast {
namespace {

constexpr int kStep = kLanes<float>;
constexpr int kSamples = 3;  // on a diagonal of the cell

}  // namespace

template <>
void polar_sheet<kIsa>(View<const std::uint8_t> image, PolarGrid grid, View<std::uint8_t> sheet) {
  const Buffer<float> radii(round_up(sheet.width, kStep), 0);
  for (int c = 0; c < sheet.width; ++c) radii[c] = grid.inner * __builtin_exp(c * grid.step);
  // Each sample is the last one turned a little: cheaper than its sine and cosine.
  const double start = ray_direction(0.5 / kSamples - 0.5, sheet.height),
               turn = 2 * kPi / kSamples / sheet.height;
  const Point by{__builtin_cos(turn), __builtin_sin(turn)};
  Point ray{__builtin_cos(start), __builtin_sin(start)};
  double stretch[kSamples];
  for (int i = 0; i < kSamples; ++i) stretch[i] = __builtin_exp(grid.step * ((i + 0.5) / kSamples - 0.5));

  const Plane<int> offsets(kSamples, sheet.width);
  const Plane<float> across(kSamples, sheet.width), down(kSamples, sheet.width);
  const auto at = [&](int i, int c) { return BilinearLanes{&offsets(i, c), &across(i, c), &down(i, c)}; };
  const float x = grid.x, y = grid.y;
  for (int row = 0; row < sheet.height; ++row) {
    for (int i = 0; i < kSamples; ++i) {
      const float dx = ray.x * stretch[i], dy = ray.y * stretch[i];
      ray = {ray.x * by.x - ray.y * by.y, ray.x * by.y + ray.y * by.x};
      for (int c = 0; c < sheet.width; c += kStep) {
        const f32v radius = load<f32v>(&radii[c]);
        at(i, c).place(image, x + radius * dx, y + radius * dy);
      }
    }
    for (int c = 0; c < sheet.width; c += kStep) {
      f32v total{};
      for (int i = 0; i < kSamples; ++i) total += at(i, c).read(image);
      store_first(&sheet(row, c), total * (1.0f / kSamples) + 0.5f, sheet.width - c);
    }
  }
}

template <>
void radial_rise<kIsa>(View<const std::uint8_t> sheet, float knee, View<float> votes) {
  const Padded padded(sheet, 1);
  for (int y = 0; y < sheet.height; ++y) {
    for (int x = 0; x < sheet.width; x += kStep) {
      const f32v rise = sobel(padded, y, x).x;
      store_first(&votes(y, x), rise / (abs(rise) + knee), sheet.width - x);
    }
  }
}

template <>
void radial_edges<kIsa>(View<const std::uint8_t> sheet, float threshold, View<float> votes) {
  const Padded padded(sheet, 2);
  for (int y = 0; y < sheet.height; ++y) {
    for (int x = 0; x < sheet.width; x += kStep) {
      const Slopes here = sobel(padded, y, x);
      const i32v peak = (here.x > sobel(padded, y, x - 1).x) & (here.x >= sobel(padded, y, x + 1).x);
      const i32v edge = peak & (here.x > threshold) & (2 * here.x > abs(here.y));
      store_first(&votes(y, x), edge ? splat<f32v>(1) : f32v{}, sheet.width - x);
    }
  }
}

}  // namespace irisfast
