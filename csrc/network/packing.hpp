// Lays a layer's weights out as the convolution reads them.
#pragma once

#include <span>
#include <vector>

#include "core/plane.hpp"

namespace irisfast {

enum class LayerKind { same, down, up, output };

// A layer as a model file stores it.
struct LayerSpec {
  int kind, source, skip;
  double unit;
  int outputs, inputs, rows, columns;
  std::span<const std::int8_t> weights;
  std::span<const float> scale, bias;
};

// Convolution describes the members. An upsampling is packed as a 1x1 convolution with four times the
// outputs: those of its four taps, in reading order.
struct PackedLayer {
  // `skip_unit` is the value of one step of the skip's bytes, and `input_zero` the source's byte for zero.
  PackedLayer(const LayerSpec& spec, double skip_unit, int input_zero);

  Buffer<std::int8_t> weights;
  bool is_light;
  Buffer<std::int16_t> winograd_weights;  // empty if the layer cannot use them
  std::vector<std::int32_t> bias, weight_sums, skip_gain;
  std::vector<float> scale;
};

}  // namespace irisfast
