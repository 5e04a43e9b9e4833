// Winograd's F(4x4, 3x3) (Lavin and Gray, 2016) in integers, so that its sums are exact.
//
// A patch of inputs and a filter are each transformed to 6x6 numbers of 16 bits. Those are multiplied
// place by place and summed over the input channels, and the sums are transformed back to 4x4 outputs.
// The filter's transform is scaled to whole numbers, which makes each output 576 times too large.
#include "network/convolve.hpp"
#include "simd/dot.hpp"
#include "simd/pack.hpp"

namespace irisfast {
namespace {

using std::int16_t;
using std::uint8_t;

constexpr int kPlaces = kPatch * kPatch;

// One axis of the patch's transform. Both axes together stay within 100 times a byte.
template <class V>
IRISFAST_INLINE void transform_inputs(const V (&d)[kPatch], int16_t* to, std::ptrdiff_t step) {
  const V even = d[4] - d[2], odd = (d[3] - d[1]) * 2;
  const V far_even = d[4] - d[2] * 4, far_odd = d[3] - d[1] * 4;
  store(to, (d[0] - d[2]) * 4 + even);
  store(to + step, far_even + far_odd);
  store(to + 2 * step, far_even - far_odd);
  store(to + 3 * step, even + odd);
  store(to + 4 * step, even - odd);
  store(to + 5 * step, d[5] - d[3] - odd * 2);
}

// One axis of the transform back: six sums give four outputs.
IRISFAST_INLINE void transform_sums(const u32v* m, int from_step, u32v* to, int to_step) {
  const u32v near_sum = m[from_step] + m[2 * from_step], near_gap = m[from_step] - m[2 * from_step];
  const u32v far_sum = m[3 * from_step] + m[4 * from_step], far_gap = m[3 * from_step] - m[4 * from_step];
  to[0] = m[0] + near_sum + far_sum;
  to[to_step] = near_gap + far_gap * 2;
  to[2 * to_step] = near_sum + far_sum * 4;
  to[3 * to_step] = near_gap + (far_gap + m[5 * from_step]) * 8;
}

// Divides a multiple of 576 that may have wrapped round: by 9 with its inverse, and then by 64.
IRISFAST_INLINE u32v unscale(u32v scaled) {
  constexpr std::uint32_t kNinth = 0x38e38e39;
  static_assert(kNinth * 9 == 1);
  return (u32v)((i32v)(scaled * kNinth) >> 6);
}

struct Corner {
  int y, x;
};

// Transforms the patches of the input in reading order. Neighbours share two columns.
class Patches {
 public:
  explicit Patches(const Convolution& job)
      : job_(job), inputs_(static_cast<int>(job.in.pixel_step)), columns_(kRing * kPatch * inputs_) {}

  // Writes [column][row][input].
  IRISFAST_INLINE void transform(Corner corner, int16_t* to) const {
    const int first = corner.x == 0 ? 0 : corner.x + kPatch - kSquare;
    if (inputs_ % kLanes<int16_t> == 0) {
      transform_columns<i16v>(corner.y, first, corner.x + kPatch);
    } else if constexpr (kLanes<int16_t> > kChannelBlock) {
      transform_columns<Vec<int16_t, kChannelBlock>>(corner.y, first, corner.x + kPatch);
    }
    const int size = kPatch * inputs_;
    const int16_t* columns[kPatch];
    for (int x = 0; x < kPatch; ++x) columns[x] = column(corner.x + x);
    for (int at = 0; at < size; at += kLanes<int16_t>) {
      i16v across[kPatch];
      for (int x = 0; x < kPatch; ++x) across[x] = load<i16v>(columns[x] + at);
      transform_inputs(across, to + at, size);
    }
  }

 private:
  static constexpr unsigned kRing = 8;

  IRISFAST_INLINE int16_t* column(int x) const { return columns_.data() + x % kRing * kPatch * inputs_; }

  // A patch that overhangs the border repeats it. That touches only outputs which are not stored.
  template <class V>
  IRISFAST_INLINE void transform_columns(int top, int first, int end) const {
    const int inputs = inputs_, last = job_.width + 1;
    const uint8_t* rows[kPatch];
    for (int y = 0; y < kPatch; ++y)
      rows[y] = job_.in.origin + min(top + y, job_.height + 1) * job_.in.row_step;
    for (int x = first; x < end; ++x) {
      int16_t* const to = column(x);
      const int from = min(x, last) * inputs;
      for (int i = 0; i < inputs; i += kCount<V>) {
        V down[kPatch];
        for (int y = 0; y < kPatch; ++y) down[y] = load<V>(rows[y] + from + i);
        transform_inputs(down, to + i, inputs);
      }
    }
  }

  const Convolution& job_;
  const int inputs_;
  const Buffer<int16_t> columns_;
};

// The sums over the inputs at one place of each patch of a group.
template <int Vectors>
IRISFAST_INLINE void multiply(const int16_t* patches, const int16_t* weights, std::ptrdiff_t inputs,
                              u32v* to) {
  constexpr int kPerBlock = kChannelBlock / kLanes<int>;
  const std::ptrdiff_t patch_size = kPlaces * inputs, block_size = kChannelBlock * patch_size;
  u32v sums[kSquareGroup * Vectors] = {};
  const int16_t* const end = patches + inputs;
  do {
    u32v rows[Vectors];
#pragma GCC unroll 4
    for (int v = 0; v < Vectors; ++v) {
      rows[v] = (u32v)load<i16v>(weights + v / kPerBlock * block_size + v % kPerBlock * kLanes<int16_t>);
    }
#pragma GCC unroll 10
    for (int p = 0; p < kSquareGroup; ++p) {
      const u32v pair = broadcast_four(patches + p * patch_size);
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v)
        sums[p * Vectors + v] = add_pair_products(sums[p * Vectors + v], pair, rows[v]);
    }
    weights += 2 * kChannelBlock;
  } while ((patches += 2) < end);
#pragma GCC unroll 24
  for (int i = 0; i < kSquareGroup * Vectors; ++i) to[i] = sums[i];
}

// Finishes `Vectors` vectors of channels, from `channel` on, for the first `count` squares of a group.
template <int Vectors>
void write_squares(const Convolution& shared, const int16_t* patches, const Corner* corners, int count,
                   int channel) {
  const Convolution job = shared;  // a copy, which the stores cannot be thought to change
  constexpr int kSums = kSquareGroup * Vectors;
  const std::ptrdiff_t inputs = job.in.pixel_step;
  const int16_t* const weights = job.winograd_weights +
                                 channel / kChannelBlock * kChannelBlock * kPlaces * inputs +
                                 channel % kChannelBlock * 2;
  u32v half_done[kSums][kSquare][kPatch];
  for (int x = 0; x < kPatch; ++x) {
    u32v sums[kPatch][kSums];
#pragma GCC unroll 1
    for (int y = 0; y < kPatch; ++y) {
      const std::ptrdiff_t at = (x * kPatch + y) * inputs;
      multiply<Vectors>(patches + at, weights + at * kChannelBlock, inputs, sums[y]);
    }
    for (int i = 0; i < kSums; ++i) transform_sums(&sums[0][0] + i, kSums, &half_done[i][0][0] + x, kPatch);
  }
  uint8_t unwanted[Vectors * kLanes<int>];
  for (int p = 0; p < count; ++p) {
    const auto [top, left] = corners[p];
    for (int y = 0; y < min(kSquare, job.height - top); ++y) {
      f32v values[kSquare * Vectors];
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) {
        const int first = channel + v * kLanes<int>;
        u32v row[kSquare];
        transform_sums(half_done[p * Vectors + v][y], 1, row, 1);
        for (int x = 0; x < kSquare; ++x) {
          const u32v total = unscale(row[x]) + load<u32v>(job.bias + first);
          values[x * Vectors + v] = convert<float>((i32v)total) * load<f32v>(job.scale + first);
        }
      }
      uint8_t* const to = job.out.origin + (top + y) * job.out.row_step + left * job.out.pixel_step + channel;
      const int room = job.width - left;
      store_saturated<kSquare, Vectors>(
          values, [&](int x) { return x < room ? to + x * job.out.pixel_step : unwanted; });
    }
  }
}

}  // namespace

template <>
void convolve_by_winograd<kIsa>(const Convolution& job) {
  const Patches input(job);
  const std::ptrdiff_t patch_size = kPlaces * job.in.pixel_step;
  const Buffer<int16_t> patches(kSquareGroup * patch_size, 0);
  for (Corner next{0, 0}; next.y < job.height;) {
    Corner corners[kSquareGroup];
    int count = 0;
    for (; count < kSquareGroup && next.y < job.height; ++count) {
      input.transform(corners[count] = next, patches.data() + count * patch_size);
      next = next.x + kSquare < job.width ? Corner{next.y, next.x + kSquare} : Corner{next.y + kSquare, 0};
    }
    for (int channel = 0; channel < job.channels;) {
      const int vectors = kIsa == Isa::avx512 ? min((job.channels - channel) / kLanes<int>, 4) : 2;
      if (vectors == 2) {
        write_squares<2>(job, patches.data(), corners, count, channel);
      } else if constexpr (kIsa == Isa::avx512) {
        const auto write = vectors == 4   ? write_squares<4>
                           : vectors == 3 ? write_squares<3>
                                          : write_squares<1>;
        write(job, patches.data(), corners, count, channel);
      }
      channel += vectors * kLanes<int>;
    }
  }
}

}  // namespace irisfast
