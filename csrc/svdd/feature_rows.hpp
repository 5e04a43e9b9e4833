// An image's features, a row at a time. Include this from *.simd.cpp files only.
#pragma once

#include "imgproc/sobel.hpp"
#include "svdd/svdd.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Calls work.operator()<KnownRadius>() for this radius.
template <class Work>
void with_known_radius(int radius, Work work) {
  constexpr int kUsual = 3;
  radius == kUsual ? work.template operator()<kUsual>() : work.template operator()<0>();
}

// The masks are separable: sums down the columns first, then along the row. Both fold the two
// halves of a mask together. `KnownRadius` is the radius, which unrolls the loops, or else 0.
template <int KnownRadius>
class MomentRows {
 public:
  MomentRows(View<const std::uint8_t> image, int radius)
      : radius_(radius),
        width_(image.width),
        padded_(image, radius + 1),
        sums_(3, image.width + 2 * radius + kLanes<float>, 0) {}

  const Padded& padded() const { return padded_; }

  void move_to(int y) {
    const int radius = this->radius(), end = width_ + 2 * radius;
    const std::uint8_t* const middle = padded_.at(y, -radius);
    const std::ptrdiff_t stride = padded_.stride();
    const View<float> sums = sums_;
    for (int x = 0; x < end; x += kLanes<float>) {
      f32v plain = load<f32v>(middle + x), first{}, second{};
      float j = 1;
      for (int row = 1; row <= radius; ++row, ++j) {
        const f32v above = load<f32v>(middle + x - row * stride),
                   below = load<f32v>(middle + x + row * stride);
        plain += below + above;
        first += j * (below - above);
        second += j * j * (below + above);
      }
      store(&sums(0, x), plain), store(&sums(1, x), first), store(&sums(2, x), second);
    }
  }

  IRISFAST_INLINE void read(int x, f32v* moments) const {
    const auto at = [&](int power, int i) { return load<f32v>(&sums_(power, x + radius() + i)); };
    f32v w10{}, w01 = at(1, 0), w20{}, w02 = at(2, 0);
    float i = 1;
    for (int column = 1; column <= radius(); ++column, ++i) {
      const f32v left = at(0, -column), right = at(0, column);
      w10 += i * (right - left);
      w20 += i * i * (right + left);
      w01 += at(1, column) + at(1, -column);
      w02 += at(2, column) + at(2, -column);
    }
    moments[0] = w10, moments[1] = w01, moments[2] = w20, moments[3] = w02;
  }

 private:
  int radius() const { return KnownRadius > 0 ? KnownRadius : radius_; }

  int radius_, width_;
  Padded padded_;
  Plane<float> sums_;
};

// With `Rooted`, each feature is replaced by its signed square root.
template <bool Rooted, int KnownRadius>
class FeatureRows {
 public:
  FeatureRows(View<const std::uint8_t> image, int radius)
      : moments_(image, radius), gradients_(3, image.width + 2 + kLanes<float>, 0) {
    add_gradients(-1), add_gradients(0);
  }

  // Rows are visited in order, from 0.
  void move_to(int y) {
    moments_.move_to(y);
    add_gradients(y + 1);
    for (int j = 0; j < 3; ++j) around_[j] = gradients_of(y + j - 1);
  }

  IRISFAST_INLINE void read(int x, f32v (&features)[kFeatures]) const {
    for (int i = 0; i < 9; ++i) features[i] = load<f32v>(around_[i / 3] + x + i % 3);
    moments_.read(x, features + 9);
    for (int i = 9; i < kFeatures; ++i) features[i] = finish(features[i]);
  }

 private:
  IRISFAST_INLINE static f32v finish(f32v feature) {
    if (!Rooted) return feature;
    const f32v root = sqrt(abs(feature));
    return feature < 0 ? -root : root;
  }
  float* gradients_of(int y) const { return gradients_.row((y + 1) % 3); }
  void add_gradients(int y) {
    float* const row = gradients_of(y);
    for (int x = 0; x < gradients_.width - kLanes<float>; x += kLanes<float>)
      store(row + x, finish(sobel(moments_.padded(), y, x - 1).magnitude()));
  }

  MomentRows<KnownRadius> moments_;
  Plane<float> gradients_;
  const float* around_[3] = {};
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
