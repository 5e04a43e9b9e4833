#include "labelling/lids.hpp"

#include "core/labels.hpp"
#include "labelling/expectation.hpp"

namespace irisfast {
namespace {

using std::int16_t;
using std::uint8_t;

// The weights of a candidate lid's score. Edges are met going outwards, from the open eye onto the lid.
struct LidModel {
  float brighter_on_iris, darker_on_iris, brighter_on_sclera, darker_on_sclera;  // of an edge
  float background, eyelash, open;  // of hiding a stretch of that label, one iris radius long
  float usual_bend, bend_cost;      // the bend is the curvature times the iris radius
  float usual_height, height_cost;  // in iris radii from the centre
  float inset;                      // pixels from the strongest edge to the margin
};

// The upper lid's strongest edge is often the top of its line of lash roots.
constexpr LidModel kUpper{1.1f, 0.4f, 0.2f, 1.0f, 3.4f, 0.5f, -0.3f, 0.27f, 2.25f, 0.6f, 0.2f, 1.5f};
constexpr LidModel kLower{1.0f, 0.3f, 0.5f, 0.75f, 1.0f, 0.5f, -1.0f, 0.2f, 1.5f, 0.7f, 0.5f, 0.7f};

constexpr int kColumnStep = 2;
constexpr float kMostWorth = 4;  // of one column
constexpr int kMostSag = 64;     // pixels that a lid may lie above or below its middle
constexpr int kSlopes = 7, kBends = 8;
constexpr float kSlopeStep = 0.08f, kBendStep = 0.06f;

// Two rows of the image each side of `y`, over five columns. The edge columns of `rises` stay zero.
Plane<float> downward_rise(View<const uint8_t> image) {
  Plane<float> rises(image.height, image.width, 0);
  const Buffer<float> line(image.width);
  const int width = image.width;
  for (int y = 2; y < image.height - 2; ++y) {
    const uint8_t *a = image.row(y - 2), *b = image.row(y - 1), *c = image.row(y + 1), *d = image.row(y + 2);
    float* __restrict raw = line.data(), * __restrict out = rises.row(y);
    for (int x = 0; x < width; ++x) raw[x] = c[x] + d[x] - a[x] - b[x];
    for (int x = 2; x < width - 2; ++x)
      out[x] = (raw[x - 2] + raw[x - 1] + raw[x] + raw[x + 1] + raw[x + 2]) * 0.1f;
  }
  return rises;
}

// The worth of a lid's passing through each pixel: rows of the result are every kColumnStep-th
// column, and run from the lid's side of the image inwards, with `margin` more values at each end.
Plane<int16_t> lid_worth(View<const float> rises, View<const uint8_t> labels, const EyeLevels& eye,
                         const LidModel& model, bool upper, int margin, float unit) {
  // An edge counts half if it exceeds the iris's pattern by this share of the contrast.
  constexpr float kHalfEdge = 0.05f;
  const float half = kHalfEdge * eye.contrast + eye.spread, per_pixel = 1 / eye.iris.radius(kPi / 2);
  constexpr float kOwnEdge = 3, kOwnShare = 0.2f;  // an edge this near an outline is probably the outline's
  const int height = labels.height, width = labels.width;
  const Expectation expectation(eye);
  Plane<int16_t> worth((width + kColumnStep - 1) / kColumnStep, height + 2 * margin + kLanes<int16_t>, 0);
  for (int x = 0; x < width; x += kLanes<float>) {
    const int count = min(width - x, kLanes<float>);
    f32v hidden{};
    for (int depth = 0; depth < height + margin; ++depth) {
      f32v value = hidden;
      if (depth < height) {
        const int y = upper ? depth : height - 1 - depth;
        const Expectation::Pixels at = expectation.at(y, x);
        const f32v rise = load<f32v>(rises.row(y) + x) * (upper ? -1.0f : 1.0f), size = abs(rise);
        const i32v on_iris = at.past_limbus < 0, label = load_first<i32v>(labels.row(y) + x, count);
        const auto pick = [](i32v first, float a, float b) {
          return first ? splat<f32v>(a) : splat<f32v>(b);
        };
        f32v edge = size / (size + half) *
                    (rise > 0 ? pick(on_iris, model.brighter_on_iris, model.brighter_on_sclera)
                              : pick(on_iris, model.darker_on_iris, model.darker_on_sclera));
        const i32v own = (abs(at.past_pupil) < kOwnEdge) | (abs(at.past_limbus) < kOwnEdge);
        edge = (own & (rise > 0)) ? edge * kOwnShare : edge;
        value += edge;
        const f32v cover = label == int{kBackground}
                               ? splat<f32v>(model.background)
                               : pick(label == int{kEyelash}, model.eyelash, model.open);
        hidden += on_iris ? cover * per_pixel : f32v{};
      }
      const i32v whole = convert<int>(limit(value, -kMostWorth, kMostWorth) * unit);
      for (int i = 0; i < count; i += kColumnStep) worth((x + i) / kColumnStep, margin + depth) = whole[i];
    }
  }
  return worth;
}

Lid find_lid(View<const float> rises, View<const uint8_t> labels, const EyeLevels& eye, const LidModel& model,
             bool upper) {
  constexpr float kSlopeCost = 0.33f, kSpan = 1.5f;  // the span is in iris radii each side
  constexpr float kPastPupil = 0.3f;  // of its radius, beyond its centre: some of the pupil is taken to show
  const int height = labels.height, margin = min(height, kMostSag);
  // Worths are in whole units so small that the sum over every column just fits 16 bits.
  const float unit = INT16_MAX / (kMostWorth * (labels.width / kColumnStep + 1));
  const Plane<int16_t> worth = lid_worth(rises, labels, eye, model, upper, margin, unit);
  const float radius = eye.iris.radius(kPi / 2), x = eye.iris.x, sign = upper ? 1 : -1;
  const auto depth_of = [&](float y) { return upper ? y : height - 1 - y; };
  const auto column = [&](float at) {
    return static_cast<int>(clamp<float>(at / kColumnStep + 1, 0, worth.height));
  };
  const int first = column(x - kSpan * radius), end = column(x + kSpan * radius);
  const float deepest =
      clamp<float>(depth_of(eye.pupil.y) + kPastPupil * eye.pupil.radius(kPi / 2), 0, height - 1);
  const float per_column = kColumnStep / (2 * radius * unit), centre = depth_of(eye.iris.y);

  const Buffer<int> starts(worth.height);
  const Buffer<int16_t> sums(height);
  float best = -__builtin_inff();
  Lid lid{x, depth_of(0), 0, 0};
  for (int b = 0; b < kBends; ++b) {
    for (int s = -kSlopes; s <= kSlopes; ++s) {
      const float bend = b * kBendStep, slope = s * kSlopeStep, odd = bend - model.usual_bend;
      for (int c = first; c < end; c += kLanes<int>) {
        const i32v columns = iota<i32v>() + c;
        const f32v dx = convert<float>(columns) * kColumnStep - x;
        const f32v sag = limit((slope + bend / radius * dx) * dx + (margin + 0.5f), 0, 2 * margin);
        store(&starts[c], columns * static_cast<int>(worth.stride) + convert<int>(sag));
      }
      for (int depth = 0; depth <= deepest; depth += kLanes<int16_t>) {
        i16v sum{};
#pragma GCC unroll 4
        for (int c = first; c < end; ++c) sum += load<i16v>(worth.data + starts[c] + depth);
        store(&sums[depth], sum);
      }
      for (int depth = 0; depth <= deepest; depth += kLanes<float>) {
        const f32v depths = iota<f32v>() + static_cast<float>(depth);
        const f32v low = max(model.usual_height - (centre - depths) / radius, f32v{});
        const f32v score = load<f32v>(&sums[depth]) * per_column - model.height_cost * low * low -
                           (model.bend_cost * odd * odd + kSlopeCost * slope * slope);
        if (!any(score > best)) continue;
        for (int i = 0; i < kLanes<float> && depth + i <= deepest; ++i) {
          if (!(score[i] > best)) continue;
          best = score[i];
          lid = {x, depth_of(depth + i + model.inset), sign * slope, sign * bend / radius};
        }
      }
    }
  }
  return lid;
}

}  // namespace

template <>
Eyelids find_lids<kIsa>(View<const uint8_t> image, View<const uint8_t> labels, const EyeLevels& eye) {
  const Plane<float> rises = downward_rise(image);
  return {find_lid(rises, labels, eye, kUpper, true), find_lid(rises, labels, eye, kLower, false)};
}

}  // namespace irisfast
