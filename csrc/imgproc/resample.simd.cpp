// Both passes work on whole vectors that share a weight. The first blends rows. A strip of its results is
// then transposed, so that each vector holds two neighbouring columns, for the second to blend.
#include "imgproc/resample.hpp"

#include "imgproc/resample_taps.hpp"
#include "simd/dot.hpp"

namespace irisfast {
namespace {

using std::uint16_t;
using std::uint8_t;

constexpr int kStrip = kLanes<int>;       // output rows at a time
constexpr int kBlock = kLanes<uint16_t>;  // input columns in a vector
constexpr int kRowsAhead = 8;
// Taken off the results of the first pass, because the second multiplies signed words.
constexpr int kMiddle = 1 << 15;

// Adds `N` rows to one row of a strip. The last vector overlaps its neighbour, so as not to leave the image.
template <int N>
IRISFAST_INLINE void add_rows(View<const uint8_t> in, const Tap* taps, bool is_first, u32v* to) {
  const uint8_t* rows[N];
  u16v weights[N];
  for (int n = 0; n < N; ++n) rows[n] = in.row(taps[n].input), weights[n] = splat<u16v>(taps[n].weight);
  const auto add = [&](auto&& read) {
    u16v total = is_first ? splat<u16v>(kMiddle) : (u16v)*to;
    for (int n = 0; n < N; ++n) total += read(rows[n]) * weights[n];
    *to = (u32v)total;
  };
  // Rows are too short for the processor to learn to fetch them. This halves the time of an uncached image.
  const std::ptrdiff_t ahead = min(kRowsAhead, in.height - 1 - taps[N - 1].input) * in.stride;
  const int last = max(in.width - kBlock, 0);
  for (int x = 0; x < last; x += kBlock, to += kStrip) {
    add([&](const uint8_t* row) {
      __builtin_prefetch(row + x + ahead);
      return load<u16v>(row + x);
    });
  }
  add([&](const uint8_t* row) { return load_first<u16v>(row + last, in.width); });
}

// A few rows at a time, since the processor prefetches only so many streams.
void blend_rows(View<const uint8_t> in, const Tap* first, const Tap* end, u32v* to) {
  const Tap* taps = first;
  for (; end - taps >= 4; taps += 4) add_rows<4>(in, taps, taps == first, to);
  if (end - taps == 3) add_rows<3>(in, taps, taps == first, to);
  if (end - taps == 2) add_rows<2>(in, taps, taps == first, to);
  if (end - taps == 1) add_rows<1>(in, taps, taps == first, to);
}

// Writes the rows of `out` from a transposed strip.
template <class T>
void blend_columns(const u32v* pairs, const Taps& across, View<T> out) {
  constexpr int kBits = 8 * sizeof(T), kPerLane = 32 / kBits, kShift = 24 - kBits;
  const int* const starts = across.starts.data();
  const Tap* const taps = across.list.data();
  for (int left = 0; left < out.width; left += kLanes<T>) {
    const int count = min(kLanes<T>, out.width - left);
    u32v square[kStrip] = {};
    for (int i = 0, tap = starts[left]; i < count; ++i) {
      u32v total = splat<u32v>(kMiddle * kTapTotal + (1 << kShift) / 2);
      do {
        total = add_pair_products(total, pairs[taps[tap].input], broadcast_four(&taps[tap].weight));
      } while (++tap < starts[left + i + 1]);
      square[i / kPerLane] |= total >> kShift << i % kPerLane * kBits;
    }
    transpose(square);
    for (int y = 0; y < out.height; ++y) {
      if (count == kLanes<T>) {
        store(out.row(y) + left, (Vec<T>)square[y]);
      } else {
        __builtin_memcpy(out.row(y) + left, &square[y], count * sizeof(T));
      }
    }
  }
}

template <class T>
void resample_to(View<const uint8_t> image, Window window, View<T> out) {
  const Taps down(window.y, window.step, out.height, image.height);
  Taps across(window.x, window.step, out.width, image.width);
  const int left = max(0, min(across.list[0].input, image.width - kBlock));
  const int right = across.list[across.starts[out.width] - 1].input;
  const int span = min(max(right + 1 - left, kBlock), image.width - left), blocks = (span - 1) / kBlock + 1;
  across.pair_up(left, (blocks - 1) * kBlock, blocks > 1 ? blocks * kBlock - span : 0);

  struct Square {
    u32v rows[kStrip];
  };
  const Buffer<Square> strip(blocks, Square{});
  u32v* const vectors = reinterpret_cast<u32v*>(strip.data());
  for (int top = 0; top < out.height; top += kStrip) {
    const int rows = min(kStrip, out.height - top);
    for (int y = 0; y < rows; ++y) {
      blend_rows(image.part(0, left, image.height, span), &down.list[down.starts[top + y]],
                 &down.list[down.starts[top + y + 1]], vectors + y);
    }
    for (int block = 0; block < blocks; ++block) transpose(strip[block].rows);
    blend_columns(vectors, across, out.part(top, 0, rows, out.width));
  }
}

}  // namespace

template <>
void resample_finely<kIsa>(View<const uint8_t> image, Window window, View<uint16_t> out) {
  resample_to(image, window, out);
}

template <>
void resample<kIsa>(View<const uint8_t> image, Window window, View<uint8_t> out) {
  resample_to(image, window, out);
}

}  // namespace irisfast
