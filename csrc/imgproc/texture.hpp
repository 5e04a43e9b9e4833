// The texture measures behind the eyelash cut. Gradients are Sobel's, in grey levels per pixel, and
// borders are mirrored.
#pragma once

#include <span>

#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kMaxTextureWindow = 31;
inline constexpr int kMaxRingRadius = 64;

template <Isa>
void gradient_magnitude(View<const std::uint8_t> image, View<float> out);

// The products of the gradient's components, summed over an odd `window` squared.
template <Isa>
void gradient_covariance(View<const std::uint8_t> image, int window, View<float> xx, View<float> xy,
                         View<float> yy);

template <Isa>
void min_eigenvalue(View<const std::uint8_t> image, int window, View<float> out);

// A disc and the ring around it, in equal sectors that run from +x towards +y.
struct Rings {
  double inner_radius;
  double outer_radius;
  double inner_weight;
  double outer_weight;
  std::span<const double> sector_weights;
};

// What each neighbour counts for in the mean over the sectors: a square with the pixel at its centre.
Plane<float> ring_weights(const Rings& rings);

template <Isa>
void ring_histogram(View<const float> values, View<const float> weights, View<float> out);

// The ring histogram of the gradient magnitude plus the smaller eigenvalues above `threshold`.
// If `normalize`, it is divided by its maximum, unless that is zero.
template <Isa>
void texture_map(View<const std::uint8_t> image, int window, float threshold, View<const float> weights,
                 bool normalize, View<float> out);

}  // namespace irisfast
