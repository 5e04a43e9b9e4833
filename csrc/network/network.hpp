// A small 8-bit convolutional network. irisfast/models/network.py describes the layers.
#pragma once

#include <span>
#include <tuple>
#include <vector>

#include "geometry/shapes.hpp"
#include "network/packing.hpp"

namespace irisfast {

using TensorShape = std::tuple<int, int, int>;  // channels, height, width

// Once built, it may be run from many threads at once. Bad layers or sizes throw std::invalid_argument.
class Network {
 public:
  // Only the first `most_planes` channels of each output layer are written.
  explicit Network(int most_planes) : most_planes_(most_planes) {}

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
    int last_use;  // the last layer that reads or writes it
  };
  struct Layer {
    LayerKind kind;
    int source, skip;
    PackedLayer packed;
  };

  void check(const LayerSpec& spec) const;
  std::vector<std::size_t> place_tensors(std::span<const std::size_t> sizes) const;

  int most_planes_;
  std::vector<Tensor> tensors_;
  std::vector<Layer> layers_;
};

}  // namespace irisfast
