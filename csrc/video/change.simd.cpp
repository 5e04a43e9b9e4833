// One step of Lucas and Kanade's alignment, on pictures scaled to the same contrast.
#include "video/change.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

using Picture = View<const std::uint8_t>;

// Calls visit(read, inside) for each vector of inner pixels. read(picture, down, right) gives their
// neighbours in that direction, and `inside` is 1 in the lanes that hold a pixel.
template <class Visit>
void for_inner_pixels(Picture shape, Visit visit) {
  for (int y = 1; y < shape.height - 1; ++y) {
    for (int x = 1; x < shape.width - 1; x += kLanes<float>) {
      const int count = shape.width - 1 - x;
      const auto read = [&](Picture p, int down = 0, int right = 0) {
        return load_first<f32v>(p.row(y + down) + x + right, count);
      };
      visit(read, iota<i32v>() < count ? splat<f32v>(1) : f32v{});
    }
  }
}

struct Tone {
  float mean, gain;
};

Tone tone_of(Picture picture, float pixels) {
  constexpr float kLeastContrast = 4;  // in grey levels: keeps a blank picture's noise from counting
  f32v total{}, squares{};
  for_inner_pixels(picture, [&](auto read, f32v) { total += read(picture); });
  const float mean = sum(total) / pixels;
  for_inner_pixels(picture, [&](auto read, f32v inside) {
    const f32v gap = read(picture) - mean;
    squares += inside * gap * gap;
  });
  return {mean, 1 / __builtin_sqrtf(max(sum(squares) / pixels, kLeastContrast * kLeastContrast))};
}

}  // namespace

template <>
Change measure_change<kIsa>(Picture before, Picture after) {
  const float pixels = (before.height - 2) * (before.width - 2);
  const Tone old = tone_of(before, pixels), now = tone_of(after, pixels);
  f32v xx{}, xy{}, yy{}, xd{}, yd{}, dd{};
  for_inner_pixels(before, [&](auto read, f32v inside) {
    const auto slope = [&](int down, int right) {
      return (old.gain * (read(before, down, right) - read(before, -down, -right)) +
              now.gain * (read(after, down, right) - read(after, -down, -right))) /
             4;
    };
    const f32v x = slope(0, 1), y = slope(1, 0);
    const f32v d = inside * (old.gain * (read(before) - old.mean) - now.gain * (read(after) - now.mean));
    xx += x * x, xy += x * y, yy += y * y, xd += x * d, yd += y * d, dd += d * d;
  });
  // A little damping settles a picture with edges in one direction only.
  const double damping = 1e-3 * pixels, a = sum(xx) + damping, b = sum(xy), c = sum(yy) + damping;
  const double u = sum(xd), v = sum(yd), determinant = a * c - b * b;
  const double dx = (c * u - b * v) / determinant, dy = (a * v - b * u) / determinant;
  return {dx, dy, __builtin_sqrt(max(sum(dd) - dx * u - dy * v, 0.0) / pixels)};
}

}  // namespace irisfast
