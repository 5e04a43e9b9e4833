// A small 8-bit convolutional network. irisfast/models/network.py describes the layers.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "geometry/shapes.hpp"

namespace irisfast {

enum class LayerKind { same, down, up, output };

struct LayerSpec {
  int kind, source, skip;
  double unit;
  int outputs, inputs, rows, columns;
  std::span<const std::int8_t> weights;
  std::span<const float> scale, bias;
};

using TensorShape = std::tuple<int, int, int>;  // channels, height, width

// Once built, it may be run from many threads at once. Bad layers or sizes throw std::invalid_argument.
class Network {
 public:
  void add(const LayerSpec& spec);

  // Of each output layer, for an input of this size.
  std::vector<TensorShape> output_shapes(int height, int width) const;

  // Runs on `window` of the image, resampled to height x width and standardised.
  void run(View<const std::uint8_t> image, const Window& window, int height, int width,
           std::span<float* const> outputs) const;

 private:
  struct Tensor {
    int channels;
    int shrink;  // input pixels to a side of one of its own
    double unit;
    bool is_output;
  };
  struct Layer {
    LayerKind kind;
    int source, skip;
    bool is_light;
    Buffer<std::int8_t> weights;
    std::vector<std::int32_t> bias, skip_gain;
    std::vector<float> scale;
  };

  void check(const LayerSpec& spec) const;

  std::vector<Tensor> tensors_;
  std::vector<Layer> layers_;
};

}  // namespace irisfast
