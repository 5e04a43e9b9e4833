#include "network/network.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <string>

#include "imgproc/resample.hpp"
#include "network/convolve.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kMostLayers = 64, kMostChannels = 256, kMostShrink = 64;
constexpr int kLongestSide = 2048, kMostPixels = 1 << 18;
constexpr int kWeightLimit = 63, kLightSum = 32767 / 255;
constexpr double kInputUnit = 1.0 / 32;
constexpr int kInputZero = 128;
constexpr int kKernelSides[] = {3, 3, 2, 1};  // by LayerKind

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

// A tensor with a border one pixel wide, which stands for zero.
struct Bordered {
  uint8_t* data;
  int height, width, channels;

  std::ptrdiff_t row_step() const { return (width + 2) * channels; }
  std::size_t size() const { return round_up<std::size_t>((height + 2) * row_step(), kWidestVector); }

  template <class T>
  Lattice<T> from(int y, int x, int stride) const {
    return {data + (y + 1) * row_step() + (x + 1) * channels, stride * row_step(), stride * channels};
  }

  void fill_border(uint8_t value) const {
    std::memset(data, value, row_step());
    for (int y = 1; y <= height + 1; ++y) std::memset(data + y * row_step() - channels, value, 2 * channels);
    std::memset(data + (height + 1) * row_step(), value, row_step());
  }
};

// Kept between calls: fresh pages would cost as much as the arithmetic.
uint8_t* workspace(std::size_t size) {
  thread_local std::vector<uint8_t> bytes;
  if (bytes.size() < size + kWidestVector) bytes.resize(size + kWidestVector);
  return bytes.data() + -reinterpret_cast<std::uintptr_t>(bytes.data()) % kWidestVector;
}

}  // namespace

void Network::check(const LayerSpec& spec) const {
  const auto require = [&](bool holds, const char* what) {
    if (!holds) throw std::invalid_argument("layer " + std::to_string(layers_.size()) + " has " + what);
  };
  const auto is_readable = [&](int t) {
    return t >= 0 && t < std::ssize(tensors_) && !tensors_[t].is_output;
  };
  const auto is_sane = [](double step) { return step > 1e-12 && step < 1e6; };
  require(layers_.size() < kMostLayers, "too many before it");
  require(spec.kind >= 0 && spec.kind < std::ssize(kKernelSides), "an unknown kind");
  require(is_readable(spec.source) && is_readable(spec.skip), "no such source");
  require(tensors_[0].channels == 4 || tensors_[0].channels == 16, "an input of neither 2x2 nor 4x4 pixels");
  const Tensor &source = tensors_[spec.source], &skip = tensors_[spec.skip];
  const auto kind = static_cast<LayerKind>(spec.kind);
  require(spec.inputs == source.channels && spec.rows == kKernelSides[spec.kind] &&
              spec.columns == spec.rows && spec.outputs > 0 && spec.outputs <= kMostChannels &&
              spec.outputs % kChannelBlock == 0 && std::ssize(spec.scale) == spec.outputs &&
              std::ssize(spec.bias) == spec.outputs,
          "weights of the wrong shape");
  require(kind != LayerKind::down || source.shrink < kMostShrink, "too small a result");
  require(kind != LayerKind::up || source.shrink > tensors_[0].shrink, "too large a result");
  require(spec.skip == 0 ||
              (kind == LayerKind::up && skip.channels == spec.outputs && 2 * skip.shrink == source.shrink),
          "a skip of another shape");
  require(is_sane(spec.unit) && std::ranges::all_of(spec.scale, is_sane), "a scale out of range");
  require(std::ranges::all_of(spec.weights, [](int w) { return std::abs(w) <= kWeightLimit; }),
          "weights of over seven bits");
}

void Network::add(const LayerSpec& spec) {
  if (layers_.empty()) tensors_.assign(1, {spec.inputs, spec.inputs == 4 ? 2 : 4, kInputUnit, false});
  check(spec);
  const auto kind = static_cast<LayerKind>(spec.kind);
  const bool is_output = kind == LayerKind::output;
  // Each of an upsampling's four taps is a 1x1 convolution of its own.
  const int taps = spec.rows * spec.columns, phases = kind == LayerKind::up ? taps : 1;
  const int window = taps / phases * spec.inputs;
  Layer layer{kind, spec.source, spec.skip, has_light_weights(spec), Buffer<std::int8_t>(spec.weights.size()),
              {},   {},          {}};
  layer.bias.resize(phases * spec.outputs);
  for (int o = 0; o < spec.outputs; ++o) {
    const double unit = is_output ? 1 : spec.unit, rounding = is_output ? 0 : unit / 2;
    layer.scale.push_back(static_cast<float>(spec.scale[o] / unit));
    layer.skip_gain.push_back(to_integer(tensors_[spec.skip].unit / spec.scale[o]));
    for (int phase = 0; phase < phases; ++phase) {
      std::int8_t* const packed = layer.weights.data() + phase * spec.outputs * window +
                                  o / kChannelBlock * kChannelBlock * window + o % kChannelBlock * kQuad;
      int total = 0;
      for (int tap = 0, at = 0; tap < taps / phases; ++tap) {
        for (int i = 0; i < spec.inputs; ++i, ++at) {
          const std::int8_t weight = spec.weights[(o * spec.inputs + i) * taps + tap + phase];
          packed[at / kQuad * kQuad * kChannelBlock + at % kQuad] = weight;
          total += weight;
        }
      }
      const int input_offset = spec.source == 0 ? kInputZero * total : 0;
      layer.bias[phase * spec.outputs + o] =
          to_integer((spec.bias[o] + rounding) / spec.scale[o]) - input_offset;
    }
  }
  const int shrink = tensors_[spec.source].shrink;
  tensors_.push_back({spec.outputs,
                      kind == LayerKind::down ? 2 * shrink
                      : kind == LayerKind::up ? shrink / 2
                                              : shrink,
                      spec.unit, is_output});
  layers_.push_back(std::move(layer));
}

std::vector<TensorShape> Network::output_shapes(int height, int width) const {
  if (layers_.empty()) throw std::invalid_argument("the network has no layers");
  if (std::min(height, width) < 1 || std::max(height, width) > kLongestSide || height * width > kMostPixels) {
    throw std::invalid_argument("the network's input is empty or too large");
  }
  std::vector<TensorShape> shapes;
  for (const Tensor& tensor : tensors_) {
    if (height % tensor.shrink != 0 || width % tensor.shrink != 0) {
      throw std::invalid_argument("the network's input must be a multiple of " +
                                  std::to_string(tensor.shrink));
    }
    if (tensor.is_output) shapes.push_back({tensor.channels, height / tensor.shrink, width / tensor.shrink});
  }
  return shapes;
}

void Network::run(View<const uint8_t> image, const Window& window, int height, int width,
                  std::span<float* const> outputs) const {
  std::vector<Bordered> bordered;
  std::size_t size = 0;
  for (const Tensor& tensor : tensors_) {
    bordered.push_back({nullptr, height / tensor.shrink, width / tensor.shrink, tensor.channels});
    size += bordered.back().size();
  }
  uint8_t* next = workspace(size);
  for (std::size_t t = 0; t < bordered.size(); next += bordered[t++].size()) {
    bordered[t].data = next;
    bordered[t].fill_border(t == 0 ? kInputZero : 0);
  }

  const Plane<std::uint16_t> grey(height, width, 0);
  IRISFAST_DISPATCH(resample_finely)(image, window, grey);
  IRISFAST_DISPATCH(standardise)(grey, tensors_[0].shrink, bordered[0].from<uint8_t>(0, 0, 1));

  auto output = outputs.begin();
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    const Bordered &in = bordered[layer.source], &out = bordered[i + 1];
    const int spread = layer.kind == LayerKind::up ? 2 : 1, stride = layer.kind == LayerKind::down ? 2 : 1;
    const int side = layer.kind == LayerKind::same || layer.kind == LayerKind::down ? 3 : 1;
    for (int phase = 0; phase < spread * spread; ++phase) {
      const int y = phase / 2, x = phase % 2;
      IRISFAST_DISPATCH(convolve)({
          .height = out.height / spread,
          .width = out.width / spread,
          .channels = out.channels,
          .in = in.from<const uint8_t>(-(side / 2), -(side / 2), stride),
          .runs = side,
          .run_length = side * in.channels,
          .run_step = in.row_step(),
          .weights = layer.weights.data() + phase * out.channels * in.channels,
          .is_light = layer.is_light,
          .bias = layer.bias.data() + phase * out.channels,
          .scale = layer.scale.data(),
          .skip = layer.skip ? bordered[layer.skip].from<uint8_t>(y, x, spread).origin : nullptr,
          .skip_gain = layer.skip_gain.data(),
          .out = out.from<uint8_t>(y, x, spread),
          .planes = layer.kind == LayerKind::output ? *output++ : nullptr,
      });
    }
  }
}

}  // namespace irisfast
