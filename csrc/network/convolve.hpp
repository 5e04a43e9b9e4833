// 8-bit convolution on tensors whose channels are innermost.
#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

inline constexpr int kChannelBlock = 16;  // output channels are packed in blocks of this many
inline constexpr int kQuad = 4;           // input bytes that one lane multiplies at a time
// Weights are light if, in each group of this many input channels, the products of the first halves of
// the quads always add up within 16 bits, and those of the second halves too.
inline constexpr int kLightGroup = 16;

// Winograd's F(4x4, 3x3) makes a square of kSquare outputs a side from one of kPatch inputs a side.
inline constexpr int kSquare = 4, kPatch = 6;
// It leaves 26 bits for a sum, which this many input channels cannot overflow.
inline constexpr int kMostWinogradInputs = 224;
inline constexpr int kSquareGroup = 5;  // squares whose sums stay in registers together

// Pixel (y, x) starts at origin + y * row_step + x * pixel_step.
template <class T>
struct Lattice {
  T* origin;
  std::ptrdiff_t row_step, pixel_step;
};

// out = scale * (bias + weights . window + skip_gain * skip). The sum is exact and is followed by
// one multiplication, so that every instruction set gives the same bits.
struct Convolution {
  int height, width, channels;  // of the output; whole blocks of channels, unless it is `planes`
  Lattice<const std::uint8_t> in;
  // A pixel's window is `runs` runs of `run_length` bytes, each `run_step` after the last.
  int runs, run_length;
  std::ptrdiff_t run_step;
  const std::int8_t* weights;  // [block][run][quad of the run][channel of the block][kQuad]
  bool is_light;
  // [block][column of the patch][row of the patch][pair of inputs][channel of the block][2]. Null unless
  // the layer is 3x3 with stride 1.
  const std::int16_t* winograd_weights;
  const std::int32_t* bias;
  const std::int32_t* weight_sums;  // of each output channel
  const float* scale;
  const std::uint8_t* skip;  // laid out as `out`, or null
  const std::int32_t* skip_gain;
  Lattice<std::uint8_t> out;  // cut to 0..255
  float* planes;              // if not null, takes the place of `out`: channels x height x width
};

template <Isa>
void convolve(const Convolution& job);

// What `convolve` calls where it is quicker. It gives the same sums with a quarter of the products.
template <Isa>
void convolve_by_winograd(const Convolution& job);

// Writes `grey`, less its mean and over its spread, as 128 + 32 z. Each square of patch x patch
// pixels (2 or 4) becomes the channels of one pixel of `out`. `grey` is a Plane.
template <Isa>
void standardise(View<const std::uint16_t> grey, int patch, Lattice<std::uint8_t> out);

}  // namespace irisfast
