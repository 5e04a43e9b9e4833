// Each lane of a vector is one ray.
#include "video/rim.hpp"

#include "geometry/bilinear_lanes.hpp"

namespace irisfast {
namespace {

// Derivatives of Gaussians of 1.5 and 2.5 samples, scaled so that a sharp step gives its own height.
constexpr int kTaps = 6;
constexpr float kSharpSlope[kTaps] = {0.371f, 0.381f, 0.188f, 0.053f, 0.007f, 0};
constexpr float kSoftSlope[kTaps] = {0.154f, 0.243f, 0.244f, 0.186f, 0.113f, 0.060f};
constexpr int kReach = 9;
constexpr int kPlaces = 2 * kReach + 3;  // one more at each end, to tell a peak from a slope
constexpr int kSamples = kPlaces + 2 * kTaps;
constexpr int kWidth = kLanes<float>;
static_assert(kRimRays % kWidth == 0);

// Replaces each ray's grey by the mean of five neighbouring rays.
void blur_around(float (&greys)[kRimRays]) {
  float ring[kRimRays + 4] = {greys[kRimRays - 2], greys[kRimRays - 1]};
  __builtin_memcpy(ring + 2, greys, sizeof greys);
  ring[kRimRays + 2] = greys[0], ring[kRimRays + 3] = greys[1];
  for (int r = 0; r < kRimRays; r += kWidth) {
    f32v total{};
    for (int i = 0; i < 5; ++i) total += load<f32v>(ring + r + i);
    store(greys + r, total * 0.2f);
  }
}

void read_profiles(View<const std::uint8_t> image, const RimRays& rays, RimKind kind,
                   float (&greys)[kSamples][kRimRays]) {
  int offsets[kRimRays];
  float across[kRimRays], down[kRimRays];
  const auto lanes = [&](int r) { return BilinearLanes{offsets + r, across + r, down + r}; };
  const float sign = kind.bright ? -1 : 1;
  for (int i = 0; i < kSamples; ++i) {
    const float out = i - kSamples / 2;
    for (int r = 0; r < kRimRays; r += kWidth) {
      lanes(r).place(image, load<f32v>(rays.x + r) + out * load<f32v>(rays.dx + r),
                     load<f32v>(rays.y + r) + out * load<f32v>(rays.dy + r));
    }
    for (int r = 0; r < kRimRays; r += kWidth) store(greys[i] + r, sign * lanes(r).read(image));
    if (kind.soft) blur_around(greys[i]);
  }
}

// Of two edges that are both clear, the one nearer the ray's origin wins.
constexpr float nearness(int place) {
  constexpr float kHalfAt = 6;  // samples
  const float away = (place - kPlaces / 2) / kHalfAt;
  return 1 / (1 + away * away);
}

}  // namespace

template <>
void find_rim<kIsa>(View<const std::uint8_t> image, const RimRays& rays, RimKind kind, RimEdges& edges) {
  float greys[kSamples][kRimRays];
  read_profiles(image, rays, kind, greys);
  const auto grey = [&](int place, int r) { return load<f32v>(greys[place + kTaps] + r); };
  const float* const slope = kind.soft ? kSoftSlope : kSharpSlope;
  const int inside = kind.soft ? 5 : 3;  // samples from an edge to where the pupil's grey is read

  float rises[kPlaces][kRimRays], steepest[kRimRays], falls[kRimRays], inner[kRimRays];
  for (int r = 0; r < kRimRays; r += kWidth) {
    f32v most{}, fall{};
    for (int i = 0; i < kPlaces; ++i) {
      f32v rise{};
      for (int t = 1; t <= kTaps; ++t) rise += slope[t - 1] * (grey(i + t, r) - grey(i - t, r));
      store(rises[i] + r, rise);
      most = max(most, rise * nearness(i));
      if (i >= kPlaces / 2) fall = max(fall, -rise);
    }
    store(steepest + r, most), store(falls + r, fall);
    store(inner + r, (grey(1, r) + grey(3, r)) / 2);
  }
  // Low quantiles, because a lid or a reflection may lie over half of the pupil.
  constexpr double kShare = 0.35;
  const float usual = quantile_of_rays(steepest, kShare);
  const float palest = quantile_of_rays(inner, kShare) + usual, clear = 1.5f * usual;
  edges.clutter = quantile_of_rays(falls, kShare);

  for (int r = 0; r < kRimRays; r += kWidth) {
    f32v best{}, rise{}, offset{};
    for (int i = 1; i < kPlaces - 1; ++i) {
      const f32v before = load<f32v>(rises[i - 1] + r), here = load<f32v>(rises[i] + r),
                 after = load<f32v>(rises[i + 1] + r);
      const f32v merit = min(here, splat<f32v>(clear)) * nearness(i);
      const i32v better = (merit > best) & (here > before) & (here >= after) & (grey(i - inside, r) < palest);
      // The top of the parabola through the three.
      const f32v bend = better ? (here - before) + (here - after) : splat<f32v>(1);
      offset = better ? static_cast<float>(i - kPlaces / 2) + (after - before) / (2 * bend) : offset;
      rise = better ? here : rise, best = better ? merit : best;
    }
    store(edges.offset + r, offset), store(edges.rise + r, rise);
  }
}

}  // namespace irisfast
