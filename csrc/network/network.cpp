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
constexpr int kWeightLimit = 63;
constexpr double kInputUnit = 1.0 / 32;
constexpr int kInputZero = 128;
constexpr int kKernelSides[] = {3, 3, 2, 1};  // by LayerKind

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
  // There is room to align the start, and for a whole vector to be read at the last byte.
  if (bytes.size() < size + 2 * kWidestVector) bytes.resize(size + 2 * kWidestVector);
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
  if (layers_.empty()) tensors_.assign(1, {spec.inputs, spec.inputs == 4 ? 2 : 4, kInputUnit, false, 0});
  check(spec);
  const auto kind = static_cast<LayerKind>(spec.kind);
  const bool is_output = kind == LayerKind::output;
  const int index = static_cast<int>(layers_.size()), shrink = tensors_[spec.source].shrink;
  layers_.push_back({kind, spec.source, spec.skip,
                     PackedLayer(spec, tensors_[spec.skip].unit, spec.source == 0 ? kInputZero : 0)});
  tensors_[spec.source].last_use = index;
  if (spec.skip) tensors_[spec.skip].last_use = index;
  tensors_.push_back({is_output ? std::min(spec.outputs, most_planes_) : spec.outputs,
                      kind == LayerKind::down ? 2 * shrink
                      : kind == LayerKind::up ? shrink / 2
                                              : shrink,
                      spec.unit, is_output, index});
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

// Each tensor takes the lowest place that no tensor in use holds, so that few leave the cache.
std::vector<std::size_t> Network::place_tensors(std::span<const std::size_t> sizes) const {
  std::vector<std::size_t> starts(sizes.size());
  std::vector<int> in_use;  // in order of their starts
  for (int t = 0; t < std::ssize(sizes); ++t) {
    std::erase_if(in_use, [&](int other) { return tensors_[other].last_use < t - 1; });
    auto next = in_use.begin();
    for (; next != in_use.end() && starts[*next] < starts[t] + sizes[t]; ++next) {
      starts[t] = starts[*next] + sizes[*next];
    }
    in_use.insert(next, t);
  }
  return starts;
}

void Network::run(View<const uint8_t> image, const Window& window, int height, int width,
                  std::span<float* const> outputs) const {
  std::vector<Bordered> bordered;
  std::vector<std::size_t> sizes;
  for (const Tensor& tensor : tensors_) {
    bordered.push_back({nullptr, height / tensor.shrink, width / tensor.shrink, tensor.channels});
    sizes.push_back(tensor.is_output ? 0 : bordered.back().size());
  }
  const std::vector<std::size_t> starts = place_tensors(sizes);
  std::size_t size = 0;
  for (std::size_t t = 0; t < starts.size(); ++t) size = std::max(size, starts[t] + sizes[t]);
  uint8_t* const memory = workspace(size);
  for (std::size_t t = 0; t < starts.size(); ++t) bordered[t].data = memory + starts[t];

  const Plane<std::uint16_t> grey(height, width, 0);
  IRISFAST_DISPATCH(resample_finely)(image, window, grey);
  IRISFAST_DISPATCH(standardise)(grey, tensors_[0].shrink, bordered[0].from<uint8_t>(0, 0, 1));
  bordered[0].fill_border(kInputZero);

  auto output = outputs.begin();
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    const PackedLayer& packed = layer.packed;
    const Bordered &in = bordered[layer.source], &out = bordered[i + 1];
    const bool is_output = layer.kind == LayerKind::output;
    const int spread = layer.kind == LayerKind::up ? 2 : 1, stride = layer.kind == LayerKind::down ? 2 : 1;
    const int side = layer.kind == LayerKind::same || layer.kind == LayerKind::down ? 3 : 1;
    // An upsampling writes its even rows and then its odd ones. Two pixels side by side count as one.
    for (int y = 0; y < spread; ++y) {
      const int channels = spread * out.channels, first = y * channels;
      IRISFAST_DISPATCH_DOT(convolve)({
          .height = out.height / spread,
          .width = out.width / spread,
          .channels = channels,
          .in = in.from<const uint8_t>(-(side / 2), -(side / 2), stride),
          .runs = side,
          .run_length = side * in.channels,
          .run_step = in.row_step(),
          .weights = packed.weights.data() + first * in.channels,
          .is_light = packed.is_light,
          .winograd_weights = packed.winograd_weights.size() ? packed.winograd_weights.data() : nullptr,
          .bias = packed.bias.data() + first,
          .weight_sums = packed.weight_sums.data() + first,
          .scale = packed.scale.data() + first,
          .skip = layer.skip ? bordered[layer.skip].from<uint8_t>(y, 0, spread).origin : nullptr,
          .skip_gain = packed.skip_gain.data() + first,
          .out = is_output ? Lattice<uint8_t>{} : out.from<uint8_t>(y, 0, spread),
          .planes = is_output ? *output++ : nullptr,
      });
    }
    if (!is_output) out.fill_border(0);
  }
}

}  // namespace irisfast
