#include "network/convolve.hpp"

#include "simd/dot.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kPerBlock = kChannelBlock / kLanes<int>;  // vectors
// The sums of this many pixels and blocks stay in registers.
constexpr int kPixels = kIsa == Isa::avx512 ? 8 : kIsa == Isa::avx2 ? 4 : 2;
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

// The values of a tile's pixels, from `channel` on.
template <int Quads, int Vectors>
IRISFAST_INLINE void convolve_tile(const Convolution& job, const Tile& tile, int channel,
                                   f32v (*values)[Vectors]) {
  const std::ptrdiff_t block_size = job.runs * job.run_length * kChannelBlock;
  const std::int8_t* weights = job.weights + channel / kChannelBlock * block_size;
  u32v sums[kPixels * Vectors];  // unsigned, so that a damaged model wraps round
#pragma GCC unroll 24
  for (int i = 0; i < kPixels * Vectors; ++i) {
    sums[i] = load<u32v>(job.bias + channel + i % Vectors * kLanes<int>);
  }
  for (int run = 0; run < job.runs; ++run) {
    for (std::ptrdiff_t at = run * job.run_step, end = at + job.run_length; at < end; at += Quads * kQuad) {
      u32v rows[Vectors][Quads];
#pragma GCC unroll 4
      for (int q = 0; q < Quads; ++q, weights += kChannelBlock * kQuad) {
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
          rows[v][q] = (u32v)load<i8v>(weights + v / kPerBlock * block_size + v % kPerBlock * kVectorBytes);
        }
      }
#pragma GCC unroll 8
      for (int p = 0; p < kPixels; ++p) {
        u32v bytes[Quads];
#pragma GCC unroll 4
        for (int q = 0; q < Quads; ++q) {
          std::uint32_t quad;
          __builtin_memcpy(&quad, tile.in[p] + at + q * kQuad, kQuad);
          bytes[q] = splat<u32v>(quad);
        }
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) {
          sums[p * Vectors + v] = add_products(sums[p * Vectors + v], bytes, rows[v]);
        }
      }
    }
  }
#pragma GCC unroll 24
  for (int i = 0; i < kPixels * Vectors; ++i) {
    const int p = i / Vectors, first = channel + i % Vectors * kLanes<int>;
    if (job.skip) sums[i] += load<u32v>(job.skip_gain + first) * load<u32v>(job.skip + tile.out[p] + first);
    values[p][i % Vectors] = convert<float>((i32v)sums[i]) * load<f32v>(job.scale + first);
  }
}

// All pixels for one group of blocks, whose weights then stay in the first-level cache.
template <int Quads, int Blocks>
void write_bytes(const Convolution job, int channel) {
  Tile tile;
  for (int first = 0; first < job.height * job.width; first += kPixels) {
    tile.advance(job);
    f32v values[kPixels][Blocks * kPerBlock];
    convolve_tile<Quads>(job, tile, channel, values);
#pragma GCC unroll 24
    for (int i = 0; i < kPixels * Blocks; ++i) {
      const int p = i / Blocks, block = i % Blocks;
      store_saturated(job.out.origin + tile.out[p] + channel + block * kChannelBlock,
                      &values[p][block * kPerBlock]);
    }
  }
}

// A stretch of each plane at a time: the planes fall in the same sets of the cache, and would evict
// each other if written in turn.
template <int Quads>
void write_planes(const Convolution job, int channel) {
  constexpr int kSide = kLanes<float>, kStretch = 128;
  const int pixels = job.height * job.width;
  Tile tile;
  for (int first = 0; first < pixels; first += kStretch) {
    const int count = min(kStretch, pixels - first);
    float stretches[kChannelBlock][kStretch];
    for (int at = 0; at < count; at += kSide) {
      f32v values[kSide][kPerBlock], square[kSide];
      for (int p = 0; p < kSide; p += kPixels) {
        tile.advance(job);
        convolve_tile<Quads>(job, tile, channel, values + p);
      }
      for (int v = 0; v < kPerBlock; ++v) {
        for (int i = 0; i < kSide; ++i) square[i] = values[i][v];
        transpose(square);
        for (int i = 0; i < kSide; ++i) store(stretches[v * kSide + i] + at, square[i]);
      }
    }
    for (int c = 0; c < kChannelBlock; ++c) {
      float* const to = job.planes + std::ptrdiff_t{channel + c} * pixels + first;
      for (int at = 0; at < count; at += kSide)
        store_first(to + at, load<f32v>(stretches[c] + at), count - at);
    }
  }
}

template <int Quads>
void convolve_by(const Convolution& job) {
  for (int channel = 0; channel < job.channels;) {
    const int left = (job.channels - channel) / kChannelBlock;
    const int blocks = job.planes ? 1 : min(left == 4 ? 2 : left, kMostBlocks);  // 2 + 2 beats 3 + 1
    if (job.planes) {
      write_planes<Quads>(job, channel);
    } else if (blocks == 1) {
      write_bytes<Quads, 1>(job, channel);
    } else if constexpr (kMostBlocks > 1) {
      blocks == 2 ? write_bytes<Quads, 2>(job, channel) : write_bytes<Quads, kMostBlocks>(job, channel);
    }
    channel += blocks * kChannelBlock;
  }
}

}  // namespace

template <>
void convolve<kIsa>(const Convolution& job) {
  // Widening takes half of AVX2's multiplications, so it pays to put it off.
  constexpr int kLightQuads = kIsa == Isa::avx2 ? kLightGroup / kQuad : 1;
  job.is_light ? convolve_by<kLightQuads>(job) : convolve_by<1>(job);
}

}  // namespace irisfast
