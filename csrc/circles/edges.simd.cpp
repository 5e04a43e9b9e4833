#include "circles/hough.hpp"
#include "imgproc/sobel.hpp"
#include "simd/lanes.hpp"

namespace irisfast {

template <>
int edge_points<kIsa>(View<const std::uint8_t> image, EdgeOptions options, View<float> edges) {
  constexpr int kStep = kLanes<float>;
  constexpr float kTanEighthTurn = 0.41421356f;
  const Padded padded(image, 2);
  // Three rows of each, from column -1.
  const Plane<float> rings(9, image.width + 2 + kStep, 0);
  enum { kStrength = 0, kAcross = 3, kDown = 6 };
  const auto row = [&](int kind, int y) { return rings.row(kind + (y + 1) % 3) + 1; };
  const auto add_row = [&](int y) {
    float *const strength = row(kStrength, y), *const across = row(kAcross, y), *const down = row(kDown, y);
    for (int x = -1; x <= image.width; x += kStep) {
      const Slopes slopes = sobel(padded, y, x);
      store(strength + x, slopes.magnitude()), store(across + x, slopes.x), store(down + x, slopes.y);
    }
  };

  int count = 0;
  add_row(-1), add_row(0);
  for (int y = 0; y < image.height; ++y) {
    add_row(y + 1);
    const float* const strengths[] = {row(kStrength, y - 1), row(kStrength, y), row(kStrength, y + 1)};
    for (int x = 0; x < image.width; x += kStep) {
      const auto at = [&](int dy, int dx) { return load<f32v>(strengths[dy + 1] + x + dx); };
      const f32v strength = at(0, 0);
      f32v weight = splat<f32v>(1);
      if (options.weights.data)
        weight = min(load_first<f32v>(&options.weights(y, x), image.width - x), weight);
      const i32v strong = (strength > options.threshold) & (weight > 0) & (iota<i32v>() < image.width - x);
      if (!any(strong)) continue;

      const f32v gx = load<f32v>(row(kAcross, y) + x), gy = load<f32v>(row(kDown, y) + x);
      const i32v level = abs(gy) < kTanEighthTurn * abs(gx), upright = abs(gx) < kTanEighthTurn * abs(gy);
      const i32v falling = gx * gy > 0;
      const auto choose = [&](f32v a, f32v b, f32v c, f32v d) {
        return level ? a : upright ? b : falling ? c : d;
      };
      const f32v behind = choose(at(0, -1), at(-1, 0), at(-1, -1), at(-1, 1));
      const f32v ahead = choose(at(0, 1), at(1, 0), at(1, 1), at(1, -1));
      const i32v peak = options.thin ? strong & (strength > behind) & (strength >= ahead) : strong;

      const f32v zero{}, one = splat<f32v>(1);
      const f32v shift =
          options.thin ? 0.5f * (ahead - behind) / (peak ? (strength - ahead) + (strength - behind) : one)
                       : zero;
      const f32v inverse = 1 / (peak ? strength : one), normal_y = gy * inverse;
      const f32v values[kEdgeRows] = {
          iota<f32v>() + static_cast<float>(x) + shift * choose(one, zero, one, -one),
          static_cast<float>(y) + (level ? zero : shift), gx * inverse, normal_y,
          weight * (1 - options.side_bias * normal_y * normal_y)};
      for_each_lane(peak, [&](int lane) {
        for (int i = 0; i < kEdgeRows; ++i) edges(i, count) = values[i][lane];
        ++count;
      });
    }
  }
  return count;
}

}  // namespace irisfast
