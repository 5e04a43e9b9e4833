#include "network/packing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "network/convolve.hpp"

namespace irisfast {
namespace {

constexpr int kLightSum = 32767 / 255;

std::int32_t to_integer(double value) {
  constexpr double kLimit = 1 << 30;
  return static_cast<std::int32_t>(std::lround(std::clamp(value, -kLimit, kLimit)));
}

bool has_light_weights(const LayerSpec& spec) {
  if (spec.inputs % kLightGroup != 0) return false;
  const int taps = spec.rows * spec.columns;
  for (int first = 0; first < spec.outputs * spec.inputs; first += kLightGroup) {
    for (int tap = 0; tap < taps; ++tap) {
      int sums[2][2] = {};  // by half of the quad, and by sign
      for (int i = first; i < first + kLightGroup; ++i) {
        const int weight = spec.weights[i * taps + tap];
        if ((sums[i % kQuad / 2][weight < 0] += std::abs(weight)) > kLightSum) return false;
      }
    }
  }
  return true;
}

// Winograd's transform of three taps, times 24. The last is only times 3, to stay within 16 bits, and
// the transform of the sums makes that up.
std::array<int, kPatch> transform_taps(int a, int b, int c) {
  return {6 * a, -4 * (a + b + c), -4 * (a - b + c), a + 2 * b + 4 * c, a - 2 * b + 4 * c, 3 * c};
}

Buffer<std::int16_t> transform_filters(const LayerSpec& spec) {
  const bool suits = static_cast<LayerKind>(spec.kind) == LayerKind::same &&
                     spec.inputs % kChannelBlock == 0 && spec.inputs <= kMostWinogradInputs;
  Buffer<std::int16_t> transformed(suits ? kPatch * kPatch * spec.outputs * spec.inputs : 0);
  const int place_size = spec.inputs * kChannelBlock;
  for (int o = 0; suits && o < spec.outputs; ++o) {
    for (int i = 0; i < spec.inputs; ++i) {
      const std::int8_t* const w = &spec.weights[(o * spec.inputs + i) * 9];
      const std::array rows{transform_taps(w[0], w[1], w[2]), transform_taps(w[3], w[4], w[5]),
                            transform_taps(w[6], w[7], w[8])};
      std::int16_t* const to = transformed.data() + o / kChannelBlock * kPatch * kPatch * place_size +
                               (i / 2 * kChannelBlock + o % kChannelBlock) * 2 + i % 2;
      for (int x = 0; x < kPatch; ++x) {
        const auto column = transform_taps(rows[0][x], rows[1][x], rows[2][x]);
        for (int y = 0; y < kPatch; ++y)
          to[(x * kPatch + y) * place_size] = static_cast<std::int16_t>(column[y]);
      }
    }
  }
  return transformed;
}

}  // namespace

PackedLayer::PackedLayer(const LayerSpec& spec, double skip_unit, int input_zero)
    : weights(spec.weights.size()),
      is_light(has_light_weights(spec)),
      winograd_weights(transform_filters(spec)) {
  const auto kind = static_cast<LayerKind>(spec.kind);
  const int taps = spec.rows * spec.columns, phases = kind == LayerKind::up ? taps : 1;
  const int window = taps / phases * spec.inputs;
  const double unit = kind == LayerKind::output ? 1 : spec.unit;
  const double rounding = kind == LayerKind::output ? 0 : unit / 2;
  for (int channel = 0; channel < phases * spec.outputs; ++channel) {
    const int phase = channel / spec.outputs, o = channel % spec.outputs;
    std::int8_t* const packed =
        weights.data() + channel / kChannelBlock * kChannelBlock * window + channel % kChannelBlock * kQuad;
    int total = 0;
    for (int tap = 0, at = 0; tap < taps / phases; ++tap) {
      for (int i = 0; i < spec.inputs; ++i, ++at) {
        const std::int8_t weight = spec.weights[(o * spec.inputs + i) * taps + tap + phase];
        packed[at / kQuad * kQuad * kChannelBlock + at % kQuad] = weight;
        total += weight;
      }
    }
    weight_sums.push_back(total);
    bias.push_back(to_integer((spec.bias[o] + rounding) / spec.scale[o]) - input_zero * total);
    scale.push_back(static_cast<float>(spec.scale[o] / unit));
    skip_gain.push_back(to_integer(skip_unit / spec.scale[o]));
  }
}

}  // namespace irisfast
