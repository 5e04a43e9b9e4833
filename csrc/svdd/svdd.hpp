// The features and the classifier of Tang, Han and Zhang's method.
#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kMoments = 4;              // w10, w01, w20, w02
inline constexpr int kFeatures = 9 + kMoments;  // the gradients of a 3x3 neighbourhood come first
inline constexpr int kMaxMomentRadius = 16;

// wpq sums i^p j^q image(y + j, x + i) over |i|, |j| <= radius. The frame's edge pixels extend
// outwards. `out` holds the four planes one after another.
template <Isa>
void local_moments(View<const std::uint8_t> image, int radius, float* out);

// `out` holds kFeatures planes.
template <Isa>
void border_features(View<const std::uint8_t> image, int radius, float* out);

// A sphere in the feature space of a Gaussian kernel. Its decision value at x is
// offset + 2 sum(multipliers[i] exp(-gamma |x - vectors[i]|^2)), above zero inside.
struct Sphere {
  View<const double> vectors;
  const double* multipliers;
  double gamma;
  double offset;  // the squared radius, less 1 and the centre's squared length
};

// These stop and return false at a row that is not finite.
template <Isa>
bool svdd_decision(const Sphere& sphere, View<const float> rows, float* out);
template <Isa>
bool svdd_decision_of_doubles(const Sphere& sphere, View<const double> rows, float* out);

// The decision value of every pixel. `scaling`, a row for each of the sphere's dimensions, maps the
// signed square roots of the pixel's features into the sphere's space.
template <Isa>
void svdd_border_map(View<const std::uint8_t> image, int radius, View<const double> scaling,
                     const Sphere& sphere, View<float> out);

}  // namespace irisfast
