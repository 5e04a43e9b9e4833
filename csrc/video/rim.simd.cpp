// Each lane of a vector is one ray.
#include "video/rim.hpp"

#include "geometry/bilinear_lanes.hpp"

namespace irisfast {
namespace {

// The derivative of a Gaussian of 1.5 samples, scaled so that a sharp step gives its own height.
constexpr int kTaps = 4;
constexpr float kSlope[kTaps] = {0.374f, 0.384f, 0.189f, 0.053f};
constexpr int kPlaces = 2 * kRimReach + 3;  // one more at each end, to tell a peak from a slope
constexpr int kSamples = kPlaces + 2 * kTaps;
constexpr int kInside = 3;  // samples from an edge to where the pupil's grey is read
constexpr int kWidth = kLanes<float>;
static_assert(kRimRays % kWidth == 0);

using Profiles = float[kSamples][kRimRays];

void read_profiles(View<const std::uint8_t> image, const RimRays& rays, float sign, Profiles& greys) {
  int offsets[kRimRays];
  float across[kRimRays], down[kRimRays];
  const auto lanes = [&](int r) { return BilinearLanes{offsets + r, across + r, down + r}; };
  for (int i = 0; i < kSamples; ++i) {
    const float out = i - kSamples / 2;
    for (int r = 0; r < kRimRays; r += kWidth) {
      lanes(r).place(image, load<f32v>(rays.x + r) + out * load<f32v>(rays.dx + r),
                     load<f32v>(rays.y + r) + out * load<f32v>(rays.dy + r));
    }
    for (int r = 0; r < kRimRays; r += kWidth) store(greys[i] + r, sign * lanes(r).read(image));
  }
}

}  // namespace

template <>
void find_rim<kIsa>(View<const std::uint8_t> image, const RimRays& rays, bool bright, RimEdges& edges) {
  Profiles greys;
  read_profiles(image, rays, bright ? -1 : 1, greys);

  float rises[kPlaces][kRimRays], steepest[kRimRays], innermost[kRimRays];
  for (int r = 0; r < kRimRays; r += kWidth) {
    f32v most{};
    for (int i = 0; i < kPlaces; ++i) {
      f32v rise{};
      for (int t = 1; t <= kTaps; ++t) {
        rise += kSlope[t - 1] * (load<f32v>(greys[i + kTaps + t] + r) - load<f32v>(greys[i + kTaps - t] + r));
      }
      store(rises[i] + r, rise);
      most = max(most, rise);
    }
    store(steepest + r, most);
    store(innermost + r, (load<f32v>(greys[kTaps] + r) + load<f32v>(greys[kTaps + 2] + r)) / 2);
  }
  // Low quantiles, because a lid or a reflection may lie over half of the pupil.
  constexpr double kShare = 0.35;
  constexpr float kLeeway = 0.7f;  // of the usual rise
  const float palest = quantile_of_rays(innermost, kShare) + kLeeway * quantile_of_rays(steepest, kShare);

  for (int r = 0; r < kRimRays; r += kWidth) {
    f32v best{}, offset{};
    for (int i = 1; i < kPlaces - 1; ++i) {
      const f32v before = load<f32v>(rises[i - 1] + r), here = load<f32v>(rises[i] + r),
                 after = load<f32v>(rises[i + 1] + r);
      const i32v better = (here > best) & (here > before) & (here >= after) &
                          (load<f32v>(greys[i + kTaps - kInside] + r) < palest);
      // The top of the parabola through the three.
      const f32v bend = better ? (here - before) + (here - after) : splat<f32v>(1);
      offset = better ? static_cast<float>(i - kPlaces / 2) + (after - before) / (2 * bend) : offset;
      best = better ? here : best;
    }
    store(edges.offset + r, offset), store(edges.rise + r, best);
  }
}

}  // namespace irisfast
