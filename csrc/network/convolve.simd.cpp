#include "network/convolve.hpp"

#include "simd/dot.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kPerBlock = kChannelBlock / kLanes<int>;  // vectors
constexpr int kBlockBytes = kChannelBlock * kQuad;
// The sums of this many pixels and blocks stay in registers.
constexpr int kPixels = kIsa == Isa::avx512 ? 8 : kIsa == Isa::avx2 ? 4 : 2;
constexpr int kMostBlocks = kIsa == Isa::avx512 ? 3 : 1;

struct Tile {
  const uint8_t* in[kPixels];
  std::ptrdiff_t out[kPixels];
};

// Planes take the place of `out` for the last layers, whose maps are read one at a time.
void store_planes(const f32v (&values)[kPixels], float* to, std::ptrdiff_t plane_size, int pixels) {
  using Row = Vec<float, kPixels>;
  for (int first = 0; first < kLanes<float>; first += kPixels) {
    Row block[kPixels];
    for (int p = 0; p < kPixels; ++p)
      block[p] = load<Row>(reinterpret_cast<const float*>(&values[p]) + first);
    transpose(block);
    for (int c = 0; c < kPixels; ++c) store_first(to + (first + c) * plane_size, block[c], pixels);
  }
}

// Not inlined: beside the code that uses them, GCC keeps two copies of each sum and spills half.
template <int kVectors>
[[gnu::noinline]] void accumulate(const Convolution& job, const Tile& tile, int channel,
                                  u32v (&out)[kPixels][kVectors]) {
  const std::ptrdiff_t block_size = job.runs * job.run_length * kChannelBlock;
  const std::int8_t* weights = job.weights + channel / kChannelBlock * block_size;
  u32v sums[kPixels][kVectors];  // unsigned, so that a damaged model wraps round
#pragma GCC unroll 8
  for (int p = 0; p < kPixels; ++p) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) sums[p][v] = (u32v)load<i32v>(job.bias + channel + v * kLanes<int>);
  }
  // One loop over all the runs, which keeps the compiler from spilling the sums between them.
  const std::ptrdiff_t end = job.runs * job.run_step, gap = job.run_step - job.run_length;
  std::ptrdiff_t at = 0, run_end = job.run_length;
  do {
    u32v row[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      row[v] = (u32v)load<i8v>(weights + v / kPerBlock * block_size + v % kPerBlock * kVectorBytes);
    }
#pragma GCC unroll 8
    for (int p = 0; p < kPixels; ++p) {
      std::uint32_t quad;
      __builtin_memcpy(&quad, tile.in[p] + at, kQuad);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) sums[p][v] = add_products(sums[p][v], splat<u32v>(quad), row[v]);
    }
    weights += kBlockBytes;
    at += kQuad;
    if (at == run_end) at += gap, run_end += job.run_step;
  } while (at != end);
#pragma GCC unroll 8
  for (int p = 0; p < kPixels; ++p) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) out[p][v] = sums[p][v];
  }
}

template <int Blocks>
IRISFAST_INLINE void convolve_tile(const Convolution& job, const Tile& tile, int first_pixel, int channel) {
  constexpr int kVectors = Blocks * kPerBlock;
  u32v sums[kPixels][kVectors];
  accumulate(job, tile, channel, sums);
  f32v values[kPixels][kVectors];
#pragma GCC unroll 4
  for (int v = 0; v < kVectors; ++v) {
    const int first = channel + v * kLanes<int>;
    if (job.skip) {
      const u32v gain = (u32v)load<i32v>(job.skip_gain + first);
#pragma GCC unroll 8
      for (int p = 0; p < kPixels; ++p) sums[p][v] += gain * load<u32v>(job.skip + tile.out[p] + first);
    }
    const f32v scale = load<f32v>(job.scale + first);
#pragma GCC unroll 8
    for (int p = 0; p < kPixels; ++p) values[p][v] = convert<float>((i32v)sums[p][v]) * scale;
  }
  if (job.planes) {
    const int plane_size = job.height * job.width;
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      f32v column[kPixels];
#pragma GCC unroll 8
      for (int p = 0; p < kPixels; ++p) column[p] = values[p][v];
      float* const to = job.planes + std::ptrdiff_t{channel + v * kLanes<int>} * plane_size + first_pixel;
      store_planes(column, to, plane_size, plane_size - first_pixel);
    }
    return;
  }
  uint8_t* const out = job.out.origin + channel;
#pragma GCC unroll 8
  for (int p = 0; p < kPixels; ++p) {
#pragma GCC unroll 4
    for (int b = 0; b < Blocks; ++b)
      store_saturated(out + tile.out[p] + b * kChannelBlock, &values[p][b * kPerBlock]);
  }
}

// All pixels for one group of blocks, whose weights then stay in the first-level cache.
template <int Blocks>
void convolve_blocks(const Convolution job, int channel) {
  const int pixels = job.height * job.width;
  for (int first = 0, y = 0, x = 0; first < pixels; first += kPixels) {
    Tile tile;
    const uint8_t* in = job.in.origin + y * job.in.row_step + x * job.in.pixel_step;
    std::ptrdiff_t out = y * job.out.row_step + x * job.out.pixel_step;
#pragma GCC unroll 8
    for (int p = 0; p < kPixels; ++p) {
      tile.in[p] = in, tile.out[p] = out;
      if (++x < job.width) [[likely]] {
        in += job.in.pixel_step, out += job.out.pixel_step;
      } else {
        // A tile that runs past the end does some of the last row again.
        x = 0, y = min(y + 1, job.height - 1);
        in = job.in.origin + y * job.in.row_step, out = y * job.out.row_step;
      }
    }
    convolve_tile<Blocks>(job, tile, first, channel);
  }
}

}  // namespace

template <>
void convolve<kIsa>(const Convolution& job) {
  for (int channel = 0; channel < job.channels;) {
    const int left = (job.channels - channel) / kChannelBlock;
    const int blocks = min(left == 4 ? 2 : left, kMostBlocks);  // 2 + 2 is faster than 3 + 1
    if (blocks == 1) {
      convolve_blocks<1>(job, channel);
    } else if constexpr (kMostBlocks > 1) {
      blocks == 2 ? convolve_blocks<2>(job, channel) : convolve_blocks<kMostBlocks>(job, channel);
    }
    channel += blocks * kChannelBlock;
  }
}

}  // namespace irisfast
