#include "locate/discs.hpp"

#include "geometry/shapes.hpp"
#include "locate/thin_edge.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

// Spokes run clockwise from 3 o'clock. Lids hide the top of a pupil at times, and of a limbus mostly.
constexpr std::int16_t kPupilWeights[kDiscSpokes] = {9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 6, 6, 5, 6, 6, 9};
constexpr std::int16_t kLimbusWeights[kDiscSpokes] = {12, 12, 12, 7, 6, 7, 12, 12, 12, 12, 2, 2, 4, 2, 2, 12};

}  // namespace

template <>
void find_edge_evidence<kIsa>(View<const float> tone, View<std::uint8_t> evidence) {
  // The slope of the tone, for each pixel, at which an edge counts half.
  constexpr float kHalfEdge = 0.02f;
  constexpr int kApart = 2;
  const int height = tone.height, width = tone.width;
  const Plane<float> bordered_x(height + 2 * kApart, width + 2 * kApart + kLanes<float>, 0),
      bordered_y(height + 2 * kApart, width + 2 * kApart + kLanes<float>, 0);
  const View<float> gx = bordered_x.part(kApart, kApart, height, width),
                    gy = bordered_y.part(kApart, kApart, height, width);
  for (int y = 1; y < height - 1; ++y) {
    const float *above = tone.row(y - 1), *here = tone.row(y), *below = tone.row(y + 1);
    float* __restrict dx = gx.row(y), * __restrict dy = gy.row(y);
    for (int x = 1; x < width - 1; ++x) {
      const float falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
      dx[x] = (falling + rising + 2 * (here[x + 1] - here[x - 1])) * 0.125f;
      dy[x] = (falling - rising + 2 * (below[x] - above[x])) * 0.125f;
    }
  }
  // Opposite spokes share their work: an edge that counts for one counts against the other.
  const int plane_rows = height + 2 * kDiscBorder;
  for (int spoke = 0; spoke < kDiscSpokes / 2; ++spoke) {
    const float cos = __builtin_cos(2 * kPi * spoke / kDiscSpokes),
                sin = __builtin_sin(2 * kPi * spoke / kDiscSpokes);
    const std::ptrdiff_t apart =
        __builtin_lroundf(kApart * sin) * gx.stride + __builtin_lroundf(kApart * cos);
    for (int y = 0; y < height; ++y) {
      const float *dx = gx.row(y), *dy = gy.row(y);
      std::uint8_t* forward = &evidence(spoke * plane_rows + kDiscBorder + y, kDiscBorder);
      std::uint8_t* backward = forward + kDiscSpokes / 2 * plane_rows * evidence.stride;
      for (int x = 0; x < width; x += kLanes<float>) {
        const auto slope = [&](std::ptrdiff_t at) {
          return load<f32v>(dx + at) * cos + load<f32v>(dy + at) * sin;
        };
        const f32v along = slope(x), across = load<f32v>(dx + x) * sin - load<f32v>(dy + x) * cos;
        const f32v before = slope(x - apart), after = slope(x + apart);
        const f32v beside = max(along > 0 ? max(before, after) : -min(before, after), f32v{});
        const f32v size = abs(along), askew = abs(across);
        const f32v edge = max(size - kAskew * askew - kBroad * beside, f32v{});
        const f32v edge_scale = edge + kHalfEdge, wrong_scale = size + kAskew * askew + 2 * kHalfEdge;
        const f32v unit = 127 / (edge_scale * wrong_scale);
        const f32v right = edge * wrong_scale * unit, wrong = -kWrongWay * size * edge_scale * unit;
        store(forward + x, (along > 0 ? right : wrong) + float{kNoEvidence});
        store(backward + x, (along > 0 ? wrong : right) + float{kNoEvidence});
      }
    }
  }
}

template <>
void score_discs<kIsa>(View<const std::uint8_t> evidence, const SpokeOffsets& circle, DiscScores out) {
  constexpr std::int16_t kEmpty = kNoEvidence * 128;  // each set of weights sums to 128
  const SpokeOffsets local = circle;
  for (int y = 0; y < out.pupil.height; ++y) {
    for (int x = 0; x < out.pupil.width; x += kLanes<std::int16_t>) {
      const std::uint8_t* centre = &evidence(y, x);
      i16v whole{}, left{}, right{}, upright{};
#pragma GCC unroll 16
      for (int spoke = 0; spoke < kDiscSpokes; ++spoke) {
        const i16v edge = load<i16v>(centre + local.spokes[spoke]);
        whole += edge * kPupilWeights[spoke];
        const int quarter = kDiscSpokes / 4;
        (spoke % (2 * quarter) == quarter         ? upright
         : spoke > quarter && spoke < 3 * quarter ? left
                                                  : right) += edge * kLimbusWeights[spoke];
      }
      store(out.pupil.row(y) + x, whole - kEmpty);
      store(out.limbus.row(y) + x, upright + left + right - (abs(left - right) >> 2) - kEmpty);
    }
  }
}

template <>
BestCentre best_disc<kIsa>(View<const std::int16_t> scores, View<const std::int16_t> tone, int penalty) {
  BestCentre best{INT16_MIN, 0, 0};
  for (int y = 0; y < scores.height; ++y) {
    for (int x = 0; x < scores.width; x += kLanes<std::int16_t>) {
      const i16v score =
          load<i16v>(scores.row(y) + x) - load<i16v>(tone.row(y) + x) * static_cast<std::int16_t>(penalty);
      if (!any(score > static_cast<std::int16_t>(best.score))) continue;
      for (int i = 0; i < min(kLanes<std::int16_t>, scores.width - x); ++i) {
        if (score[i] > best.score) best = {score[i], y, x + i};
      }
    }
  }
  return best;
}

}  // namespace irisfast
