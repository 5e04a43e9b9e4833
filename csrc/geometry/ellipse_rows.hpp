#pragma once

#include "geometry/shapes.hpp"

namespace irisfast {

struct Span {
  int begin, end;
};

// `value` rounded towards zero and held within low..high. NaN gives `low`.
IRISFAST_INLINE int clamped(double value, int low, int high) {
  return value > low ? static_cast<int>(value < high ? value : high) : low;
}

// The pixels of an image whose centres lie inside an ellipse, as a span on each row.
class EllipseRows {
 public:
  // The ellipse is scaled about its centre.
  IRISFAST_INLINE EllipseRows(const Ellipse& e, double scale, View<const std::uint8_t> image)
      : x_(e.x), y_(e.y), height_(image.height), width_(image.width) {
    const double c = __builtin_cos(e.angle), s = __builtin_sin(e.angle), a = e.rx * scale, b = e.ry * scale;
    squared_height_ = a * a * s * s + b * b * c * c;
    shear_ = (a * a - b * b) * s * c / squared_height_;
    axes_ = a * b;
  }

  IRISFAST_INLINE double half_height() const { return __builtin_sqrt(squared_height_); }
  IRISFAST_INLINE Span rows() const { return around(y_, half_height(), height_); }

  IRISFAST_INLINE Span columns(int row) const {
    const double dy = row - y_, room = squared_height_ - dy * dy;
    if (!(room >= 0)) return {0, 0};
    return around(x_ + shear_ * dy, axes_ * __builtin_sqrt(room) / squared_height_, width_);
  }

 private:
  IRISFAST_INLINE static Span around(double middle, double half, int size) {
    return {clamped(__builtin_ceil(middle - half), 0, size),
            clamped(__builtin_floor(middle + half) + 1, 0, size)};
  }

  double x_, y_, squared_height_, shear_, axes_;
  int height_, width_;
};

}  // namespace irisfast
