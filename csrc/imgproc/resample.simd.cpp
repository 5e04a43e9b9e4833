#include "imgproc/resample.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint16_t;
using std::uint8_t;

constexpr int kUnit = 256;  // the weights of one output sum to this
constexpr int kBlock = 8;   // side of a transposed block

// The inputs that one output averages, along one axis.
struct Sources {
  double start, length;
  int first, last;

  Sources(double centre, double step, int size) : start(0), length(max(step, 1.0)) {
    start = centre + 0.5 - length / 2;
    first = static_cast<int>(clamp(start, 0.0, size - 1.0));
    last = static_cast<int>(clamp(start + length, 0.0, size - 1.0));
  }

  // Rounding the running total, not each weight, keeps their sum exact.
  int weight_up_to(int input) const {
    return input >= last ? kUnit
                         : static_cast<int>(clamp((input + 1 - start) / length, 0.0, 1.0) * kUnit + 0.5);
  }
};

// Output row i averages the rows of `in` around origin + i * step. `out` is a Plane.
template <class Sum, int Shift, class T>
void blend_rows(View<const T> in, double origin, double step, View<uint16_t> out) {
  constexpr int kStep = kCount<Sum>;
  for (int i = 0; i < out.height; ++i) {
    const Sources sources(origin + i * step, step, in.height);
    const T* rows[kUnit];
    Element<Sum> weights[kUnit];
    int taps = 0;
    for (int y = sources.first, given = 0; given < kUnit; ++y) {
      const int total = sources.weight_up_to(y);
      if (total == given) continue;
      rows[taps] = in.row(y);
      weights[taps++] = static_cast<Element<Sum>>(total - given);
      given = total;
    }
    for (int next = 0; next < in.width; next += kStep) {
      const int x = max(0, min(next, in.width - kStep));  // the last vector overlaps its neighbour
      Sum total = splat<Sum>((1 << Shift) / 2);
      for (int tap = 0; tap < taps; ++tap) total += load_first<Sum>(rows[tap] + x, in.width) * weights[tap];
      store(out.row(i) + x, total >> Shift);
    }
  }
}

// Both are Planes, whose rows are padded; `out` may have fewer rows than a whole number of blocks.
void transpose_plane(View<const uint16_t> in, View<uint16_t> out) {
  using Row = Vec<uint16_t, kBlock>;
  for (int y = 0; y < in.height; y += kBlock) {
    for (int x = 0; x < in.width; x += kBlock) {
      Row block[kBlock];
      for (int i = 0; i < kBlock; ++i) block[i] = load<Row>(in.row(min(y + i, in.height - 1)) + x);
      transpose(block);
      for (int i = kBlock - 1; i >= 0; --i) store(out.row(min(x + i, out.height - 1)) + y, block[i]);
    }
  }
}

// Both passes run down columns, where whole vectors share a weight, with a transposition after each.
template <int Shift, class T>
void resample_to(View<const uint8_t> image, Window window, View<T> out) {
  const int left = Sources(window.x, window.step, image.width).first;
  const int right = Sources(window.x + (out.width - 1) * window.step, window.step, image.width).last;
  const int span = right - left + 1;
  constexpr int kStrip = 32;  // output rows at a time, to stay in cache
  Plane<uint16_t> tall(kStrip, span, 0), tall_turned(span, kStrip, 0);
  Plane<uint16_t> small_turned(out.width, kStrip, 0), small(kStrip, out.width);
  for (int top = 0; top < out.height; top += kStrip) {
    const int rows = min(kStrip, out.height - top);
    blend_rows<u16v, 0>(image.part(0, left, image.height, span), window.y + top * window.step, window.step,
                        tall.part(0, 0, rows, span));
    transpose_plane(tall.part(0, 0, rows, span), tall_turned);
    blend_rows<u32v, Shift, uint16_t>(tall_turned, window.x - left, window.step, small_turned);
    transpose_plane(small_turned.part(0, 0, out.width, rows), small);
    for (int y = 0; y < rows; ++y) {
      const uint16_t* __restrict from = small.row(y);
      T* __restrict to = out.row(top + y);
      for (int x = 0, width = out.width; x < width; ++x) to[x] = static_cast<T>(from[x]);
    }
  }
}

}  // namespace

template <>
void resample_finely<kIsa>(View<const uint8_t> image, Window window, View<uint16_t> out) {
  resample_to<8>(image, window, out);
}

template <>
void resample<kIsa>(View<const uint8_t> image, Window window, View<uint8_t> out) {
  resample_to<16>(image, window, out);
}

}  // namespace irisfast
