#include "geometry/unwrap.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

f32v sample(View<const std::uint8_t> image, f32v x, f32v y) {
  x = clamp(x, f32v{}, splat<f32v>(image.width - 1));
  y = clamp(y, f32v{}, splat<f32v>(image.height - 1));
  const int right = image.width > 1, down = image.height > 1;
  const i32v column = min(convert<int>(x), splat<i32v>(image.width - 1 - right));
  const i32v row = min(convert<int>(y), splat<i32v>(image.height - 1 - down));
  std::uint32_t quads[kLanes<float>];
  for (int i = 0; i < kLanes<float>; ++i) {
    const std::uint8_t *top = &image(row[i], column[i]), *bottom = top + down * image.stride;
    quads[i] = top[0] | top[right] << 8 | bottom[0] << 16 | std::uint32_t{bottom[right]} << 24;
  }
  const u32v quad = load<u32v>(quads);
  const auto corner = [&](int n) { return convert<float>((i32v)(quad >> 8 * n & 255)); };
  const f32v fx = x - convert<float>(column), fy = y - convert<float>(row);
  const f32v top = corner(0) + fx * (corner(1) - corner(0)),
             bottom = corner(2) + fx * (corner(3) - corner(2));
  return top + fy * (bottom - top);
}

}  // namespace

template <>
void unwrap<kIsa>(View<const std::uint8_t> image, Ellipse inner, Ellipse outer, View<std::uint8_t> sheet) {
  for (int column = 0; column < sheet.width; column += kLanes<float>) {
    f32v x{}, y{}, dx{}, dy{};
    for (int i = 0; i < kLanes<float>; ++i) {
      const double direction = 2 * kPi * (column + i) / sheet.width;
      const Point from = inner.point(direction), to = outer.point(direction);
      x[i] = from.x, y[i] = from.y, dx[i] = to.x - from.x, dy[i] = to.y - from.y;
    }
    for (int row = 0; row < sheet.height; ++row) {
      const float t = (row + 0.5f) / sheet.height;
      store_first(sheet.row(row) + column, sample(image, x + t * dx, y + t * dy) + 0.5f,
                  sheet.width - column);
    }
  }
}

}  // namespace irisfast
