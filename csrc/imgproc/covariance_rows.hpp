// Gradients and their covariance, a row at a time, so that all work stays in the first-level cache.
// For *.simd.cpp files only.
#pragma once

#include "imgproc/border.hpp"
#include "imgproc/texture.hpp"
#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

struct Covariance {
  f32v xx, xy, yy;

  IRISFAST_INLINE f32v min_eigenvalue() const {
    const f32v half_gap = 0.5f * (xx - yy);
    return max(0.5f * (xx + yy) - sqrt(half_gap * half_gap + xy * xy), f32v{});
  }
};

// Keeps the last `depth` rows of the gradient. Rows must be asked for in roughly rising order.
class GradientRows {
 public:
  GradientRows(View<const std::uint8_t> image, int depth)
      : image_(image),
        depth_(depth),
        columns_(2, image.width + 2 * kMargin, 0),
        rows_(2 * depth, image.width) {}

  // The vertical component lies `second()` floats after the horizontal one.
  const float* row(int y) {
    for (; done_ <= y; ++done_) compute(done_);
    return rows_.row(2 * (y % depth_));
  }
  std::ptrdiff_t second() const { return rows_.stride; }

  IRISFAST_INLINE f32v magnitude(const float* at) const {
    const f32v gx = load<f32v>(at), gy = load<f32v>(at + second());
    return sqrt(gx * gx + gy * gy);
  }

 private:
  static constexpr int kMargin = 16;

  void compute(int y) {
    const int width = image_.width;
    const std::uint8_t* const above = image_.row(mirrored(y - 1, image_.height));
    const std::uint8_t* const middle = image_.row(y);
    const std::uint8_t* const below = image_.row(mirrored(y + 1, image_.height));
    std::int32_t* const smooth = columns_.row(0) + kMargin;
    std::int32_t* const change = columns_.row(1) + kMargin;
    for (int next = 0; next < width; next += kLanes<float>) {
      const int x = max(0, min(next, width - kLanes<float>));
      const i32v top = load_first<i32v>(above + x, width), bottom = load_first<i32v>(below + x, width);
      store(smooth + x, top + 2 * load_first<i32v>(middle + x, width) + bottom);
      store(change + x, bottom - top);
    }
    mirror_ends(smooth, width, 1);
    mirror_ends(change, width, 1);

    constexpr float kPerPixel = 1.0f / 8;
    float* const gx = rows_.row(2 * (y % depth_));
    float* const gy = gx + second();
    for (int x = 0; x < width; x += kLanes<float>) {
      const i32v across = load<i32v>(smooth + x + 1) - load<i32v>(smooth + x - 1);
      const i32v down = load<i32v>(change + x - 1) + 2 * load<i32v>(change + x) + load<i32v>(change + x + 1);
      store(gx + x, convert<float>(across) * kPerPixel);
      store(gy + x, convert<float>(down) * kPerPixel);
    }
  }

  View<const std::uint8_t> image_;
  int depth_;
  int done_ = 0;
  Plane<std::int32_t> columns_;
  Plane<float> rows_;
};

class CovarianceRows {
 public:
  CovarianceRows(View<const std::uint8_t> image, int window)
      : gradients(image, window),
        height_(image.height),
        width_(image.width),
        window_(window),
        sums_(3, image.width + 2 * kMargin, 0.0f) {}

  // Calls use(x, covariance) for each vector of row y. Rows must come in order.
  template <class Use>
  IRISFAST_INLINE void for_row(int y, Use use) {
    window_ == 3 ? for_row<3>(y, use) : window_ == 5 ? for_row<5>(y, use) : for_row<0>(y, use);
  }

  GradientRows gradients;

 private:
  static constexpr int kMargin = kMaxTextureWindow + 1;

  // The usual windows are constants, so that their loops unroll.
  template <int Window, class Use>
  void for_row(int y, Use use) {
    const int window = Window ? Window : window_, reach = window / 2, width = width_;
    const float* rows[Window ? Window : kMaxTextureWindow];
    for (int i = 0; i < window; ++i) rows[i] = gradients.row(mirrored(y + i - reach, height_));
    const std::ptrdiff_t second = gradients.second();
    float* const xx = sums_.row(0) + kMargin;
    float* const xy = sums_.row(1) + kMargin;
    float* const yy = sums_.row(2) + kMargin;
    for (int x = 0; x < width; x += kLanes<float>) {
      Covariance sum{};
      for (int i = 0; i < window; ++i) {
        const f32v gx = load<f32v>(rows[i] + x), gy = load<f32v>(rows[i] + second + x);
        sum = {sum.xx + gx * gx, sum.xy + gx * gy, sum.yy + gy * gy};
      }
      store(xx + x, sum.xx);
      store(xy + x, sum.xy);
      store(yy + x, sum.yy);
    }
    for (int i = 0; i < 3; ++i) mirror_ends(sums_.row(i) + kMargin, width, reach);
    for (int x = 0; x < width; x += kLanes<float>) {
      const auto across = [&](const float* row) {
        f32v sum = load<f32v>(row + x);
        for (int i = 1; i <= reach; ++i) sum += load<f32v>(row + x - i) + load<f32v>(row + x + i);
        return sum;
      };
      use(x, Covariance{across(xx), across(xy), across(yy)});
    }
  }

  int height_;
  int width_;
  int window_;
  Plane<float> sums_;
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
