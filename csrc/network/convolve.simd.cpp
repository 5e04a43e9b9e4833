#include "network/convolve.hpp"

#include "simd/dot.hpp"
#include "simd/pack.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kPerBlock = kChannelBlock / kLanes<int>;  // vectors
// The sums of this many pixels and blocks stay in registers.
constexpr int kPixels = kIsa == Isa::avx512 ? 8 : kIsa == Isa::avxvnni ? 6 : kIsa == Isa::baseline ? 2 : 4;
constexpr int kMostBlocks = kIsa == Isa::avx512 ? 3 : 1;

// A few pixels at a time, in reading order. Past the end, it goes over the last row again.
class Tile {
 public:
  IRISFAST_INLINE void advance(const Convolution& job) {
    const uint8_t* from = job.in.origin + y_ * job.in.row_step + x_ * job.in.pixel_step;
    std::ptrdiff_t to = y_ * job.out.row_step + x_ * job.out.pixel_step;
#pragma GCC unroll 8
    for (int p = 0; p < kPixels; ++p) {
      in[p] = from, out[p] = to;
      if (++x_ < job.width) [[likely]] {
        from += job.in.pixel_step, to += job.out.pixel_step;
      } else {
        x_ = 0, y_ = min(y_ + 1, job.height - 1);
        from = job.in.origin + y_ * job.in.row_step, to = y_ * job.out.row_step;
      }
    }
  }

  const uint8_t* in[kPixels];
  std::ptrdiff_t out[kPixels];

 private:
  int y_ = 0, x_ = 0;
};

// The values of a tile's pixels, as `Vectors` vectors each, from `channel` on. A step takes `Depth` quads.
template <int Depth, int Vectors>
IRISFAST_INLINE void convolve_tile(const Convolution& job, const Tile& tile, int channel, f32v* values) {
  const std::ptrdiff_t block_size = job.runs * job.run_length * kChannelBlock;
  const std::int8_t* weights = job.weights + channel / kChannelBlock * block_size;
  u32v sums[kPixels * Vectors];  // unsigned, so that a damaged model wraps round
#pragma GCC unroll 24
  for (int i = 0; i < kPixels * Vectors; ++i) {
    const int first = channel + i % Vectors * kLanes<int>;
    sums[i] = load<u32v>(job.bias + first) + kByteOffset * load<u32v>(job.weight_sums + first);
  }
  int run = 0;
  do {
    std::ptrdiff_t at = run * job.run_step;
    const std::ptrdiff_t end = at + job.run_length;
    do {
      add_products<Depth, Vectors>(sums, tile.in, at, [&](int v, int quad) {
        return (u32v)load<i8v>(weights + quad * kChannelBlock * kQuad + v / kPerBlock * block_size +
                               v % kPerBlock * kVectorBytes);
      });
      weights += Depth * kChannelBlock * kQuad;
    } while ((at += Depth * kQuad) < end);
  } while (++run < job.runs);
  if (job.skip) {
#pragma GCC unroll 24
    for (int i = 0; i < kPixels * Vectors; ++i) {
      const int first = channel + i % Vectors * kLanes<int>;
      sums[i] += load<u32v>(job.skip_gain + first) * load<u32v>(job.skip + tile.out[i / Vectors] + first);
    }
  }
#pragma GCC unroll 24
  for (int i = 0; i < kPixels * Vectors; ++i) {
    values[i] = convert<float>((i32v)sums[i]) * load<f32v>(job.scale + channel + i % Vectors * kLanes<int>);
  }
}

// All pixels for one group of blocks, whose weights then stay in the first-level cache.
template <int Depth, int Blocks>
void write_bytes(const Convolution job, int channel) {
  constexpr int kVectors = Blocks * kPerBlock;
  Tile tile;
  for (int first = 0; first < job.height * job.width; first += kPixels) {
    tile.advance(job);
    f32v values[kPixels * kVectors];
    convolve_tile<Depth, kVectors>(job, tile, channel, values);
    store_saturated<kPixels, kVectors>(values, [&](int p) { return job.out.origin + channel + tile.out[p]; });
  }
}

// A stretch of each plane at a time: the planes fall in the same sets of the cache, and would evict
// each other if written in turn.
template <int Depth>
void write_planes(const Convolution job, int channel) {
  constexpr int kSide = kLanes<float>, kStretch = 192;
  constexpr int kRound = kSide % kPixels == 0 ? kSide : kSide * kPixels / 2;  // whole tiles and whole squares
  static_assert(kRound % kPixels == 0 && kRound % kSide == 0 && kStretch % kRound == 0);
  const int pixels = job.height * job.width, planes = min(kChannelBlock, job.channels - channel);
  Tile tile;
  for (int first = 0; first < pixels; first += kStretch) {
    const int count = min(kStretch, pixels - first);
    alignas(kVectorBytes) float stretches[kChannelBlock][kStretch];
    for (int at = 0; at < count; at += kRound) {
      f32v values[kRound * kPerBlock], square[kSide];
      for (int p = 0; p < kRound; p += kPixels) {
        tile.advance(job);
        convolve_tile<Depth, kPerBlock>(job, tile, channel, values + p * kPerBlock);
      }
      for (int p = 0; p < kRound; p += kSide) {
        for (int v = 0; v * kSide < planes; ++v) {
          for (int i = 0; i < kSide; ++i) square[i] = values[(p + i) * kPerBlock + v];
          transpose(square);
          for (int i = 0; i < kSide; ++i) store(stretches[v * kSide + i] + at + p, square[i]);
        }
      }
    }
    for (int c = 0; c < planes; ++c) {
      float* const to = job.planes + std::ptrdiff_t{channel + c} * pixels + first;
      for (int at = 0; at < count; at += kSide)
        store_first(to + at, load<f32v>(stretches[c] + at), count - at);
    }
  }
}

template <int Depth>
void convolve_by(const Convolution& job) {
  for (int channel = 0; channel < job.channels;) {
    const int left = (job.channels - channel) / kChannelBlock;
    const int blocks = job.planes ? 1 : min(left == 4 ? 2 : left, kMostBlocks);  // 2 + 2 beats 3 + 1
    if (job.planes) {
      write_planes<Depth>(job, channel);
    } else if (blocks == 1) {
      write_bytes<Depth, 1>(job, channel);
    } else if constexpr (kMostBlocks > 1) {
      blocks == 2 ? write_bytes<Depth, 2>(job, channel) : write_bytes<Depth, kMostBlocks>(job, channel);
    }
    channel += blocks * kChannelBlock;
  }
}

// Winograd's method works on whole groups of squares, so on a small tensor much of its work is wasted.
// The quicker the set multiplies bytes, the less waste it can afford.
bool is_quicker_by_winograd(const Convolution& job) {
  constexpr double kMostWork[] = {4, 0, 2, 1.4, 1.2};  // by Isa, in pixels for each one that is wanted
  const int squares = round_up(job.height, kSquare) * round_up(job.width, kSquare) / (kSquare * kSquare);
  const int work = round_up(squares, kSquareGroup) * kSquare * kSquare;
  return job.winograd_weights && work <= kMostWork[static_cast<int>(kIsa)] * job.height * job.width;
}

}  // namespace

template <>
void convolve<kIsa>(const Convolution& job) {
  if (is_quicker_by_winograd(job)) return convolve_by_winograd<kIsa>(job);
  if constexpr (kIsa == Isa::dotprod) {
    // Only a layer that reads an input of 2x2 patches has shorter runs.
    if (job.run_length % (4 * kQuad) == 0) return convolve_by<4>(job);
    job.run_length == 3 * kQuad ? convolve_by<3>(job) : convolve_by<1>(job);
  } else {
    // Widening takes half of AVX2's multiplications, so it pays to put it off.
    constexpr int kLightDepth = kIsa == Isa::avx2 ? kLightGroup / kQuad : 1;
    job.is_light ? convolve_by<kLightDepth>(job) : convolve_by<1>(job);
  }
}

}  // namespace irisfast
