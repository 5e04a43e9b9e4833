#include "imgproc/morphology.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kStep = kLanes<uint8_t>;
// Rows that pass through each stage together. A shifted load stalls if it closely follows the store.
// Long rows go fewer at a time, so that the strips stay in the first-level cache.
constexpr int kTallestStrip = 8, kStripBytes = 16 << 10;
// An opening or a closing keeps about this much of its first pass, which stays in the second-level cache.
constexpr int kBandBytes = 160 << 10;
// A wide rectangle is covered by runs of this many columns.
constexpr int kRun = 4;
constexpr int kMostUnrolled = 8;
constexpr int kMostTaps = 2 * kMaxFootprintReach + 2;

template <bool Largest>
IRISFAST_INLINE u8v extreme(u8v a, u8v b) {
  return Largest ? max(a, b) : min(a, b);
}

int phase(const uint8_t* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % kStep);
}

// Calls use(x, extreme of the taps at x) for vectors that cover `width`. The first and the last
// overlap their neighbours, so that those between are aligned in `out`.
template <bool Largest, int Count = 1, class Use>
IRISFAST_INLINE void scan(const uint8_t* const* taps, int count, int width, const uint8_t* out, Use use) {
  if constexpr (Count <= kMostUnrolled) {
    if (count > Count) return scan<Largest, Count + 1>(taps, count, width, out, use);
  }
  const uint8_t* first[Count];  // in registers
  for (int i = 0; i < Count; ++i) first[i] = taps[i];
  const auto at = [&](std::ptrdiff_t x) {
    u8v best = load<u8v>(first[0] + x);
    for (int i = 1; i < Count; ++i) best = extreme<Largest>(best, load<u8v>(first[i] + x));
    for (int i = Count; Count > kMostUnrolled && i < count; ++i)
      best = extreme<Largest>(best, load<u8v>(taps[i] + x));
    use(x, best);
  };
  at(0);
  for (int x = kStep - phase(out); x < width - kStep; x += kStep) at(x);
  at(width - kStep);
}

// Each column of the footprint extends the one outside it by a few rows, and the result is the
// extreme of the columns, shifted: O(height + width) a pixel for any footprint.
template <bool Largest>
class Filter {
 public:
  Filter(View<const uint8_t> image, const Footprint& footprint)
      : image_(image),
        reach_(min(footprint.reach, image.width - 1)),
        margin_(round_up(reach_, kStep) + phase(image.data)),
        columns_(list_columns(footprint)),
        strip_rows_(2 * clamp(kStripBytes / 2 / (columns_ + 1) / image.width, 1, kTallestStrip / 2)),
        strips_((columns_ + 1) * strip_rows_, image.width + 2 * margin_ + kStep, kNeutral) {}

  // Fills `out` with the result's rows from `first` on.
  [[gnu::flatten]] void run(int first, View<uint8_t> out) {
    for (int top = 0; top < out.height; top += strip_rows_) {
      const int rows = min(strip_rows_, out.height - top);
      for (int i = 0; i < rows;) {
        const bool has_room_for_four = half_heights_[0] >= 4 && i + 4 <= strip_rows_;
        i += has_room_for_four ? outermost_column<4>(first + top + i, i)
                               : outermost_column<2>(first + top + i, i);
      }
      for (int column = 1; column < columns_; ++column) {
        for (int i = 0; i < rows; ++i) extend_column(column, first + top + i, i);
      }
      columns_ == 1 && reach_ >= kRun ? across_in_runs(out, top, rows) : across(out, top, rows);
    }
  }

  static constexpr uint8_t kNeutral = Largest ? 0 : 255;

 private:
  // Numbers the distinct heights from the outside in, and returns how many there are.
  int list_columns(const Footprint& footprint) {
    int count = 0;
    for (int dx = reach_; dx >= 0; --dx) {
      const int half = min(footprint.half_heights[dx], image_.height - 1);
      if (count == 0 || half > half_heights_[count - 1]) half_heights_[count++] = half;
      column_at_[dx] = count - 1;
    }
    return count;
  }

  uint8_t* strip(int column, int row) const { return strips_.row(column * strip_rows_ + row) + margin_; }
  // Repeating the edge row changes no extreme.
  const uint8_t* source(int y) const { return image_.row(clamp(y, 0, image_.height - 1)); }

  void combine(int count, int width, uint8_t* out) const {
    scan<Largest>(taps_, count, width, out, [out](std::ptrdiff_t x, u8v best) { store(out + x, best); });
  }

  // Fills `Rows` rows of the strip from `row` on, which share most of their sources. Returns `Rows`.
  template <int Rows>
  int outermost_column(int y, int row) {
    const int half = half_heights_[0], shared = 2 * half + 2 - Rows;
    uint8_t* to[Rows];
    for (int i = 0; i < Rows; ++i) to[i] = strip(0, row + i);
    if (half == 0) {
      for (int i = 0; i < Rows; ++i) __builtin_memcpy(to[i], source(y + i), image_.width);
      return Rows;
    }
    for (int i = 0; i < shared; ++i) taps_[i] = source(y + Rows - 1 - half + i);
    const uint8_t *above[Rows - 1], *below[Rows - 1];
    for (int i = 0; i < Rows - 1; ++i) above[i] = source(y - half + i), below[i] = source(y + 1 + half + i);
    const uint8_t* next[Rows];
    for (int i = 0; i < Rows; ++i) next[i] = source(y + Rows + half + i);
    scan<Largest>(taps_, shared, image_.width, to[0], [=](std::ptrdiff_t x, u8v common) {
      // A large image comes from memory, and the next rows' lines are asked for early.
      for (int i = 0; i < Rows; ++i) __builtin_prefetch(next[i] + x, 0, 2);
      u8v best[Rows];  // with the sources above the shared ones
      best[Rows - 1] = common;
      for (int i = Rows - 2; i >= 0; --i) best[i] = extreme<Largest>(best[i + 1], load<u8v>(above[i] + x));
      store(to[0] + x, best[0]);
      u8v lower = splat<u8v>(kNeutral);
      for (int i = 1; i < Rows; ++i) {
        lower = extreme<Largest>(lower, load<u8v>(below[i - 1] + x));
        store(to[i] + x, extreme<Largest>(best[i], lower));
      }
    });
    return Rows;
  }

  void extend_column(int column, int y, int row) {
    int count = 0;
    taps_[count++] = strip(column - 1, row);
    for (int dy = half_heights_[column - 1] + 1; dy <= half_heights_[column]; ++dy) {
      taps_[count++] = source(y - dy);
      taps_[count++] = source(y + dy);
    }
    combine(count, image_.width, strip(column, row));
  }

  void across(View<uint8_t> out, int top, int rows) {
    for (int dx = -reach_; dx <= reach_; ++dx) taps_[reach_ + dx] = strip(column_at_[abs(dx)], 0) + dx;
    combine_rows(2 * reach_ + 1, out.part(top, 0, rows, out.width));
  }

  void across_in_runs(View<uint8_t> out, int top, int rows) {
    for (int i = 0; i < kRun; ++i) taps_[i] = strip(0, 0) - reach_ + i;
    uint8_t* const runs = strip(1, 0) - margin_;
    combine_rows(kRun, {runs, rows, out.width + 2 * reach_, strips_.stride});
    int count = 0;
    for (int x = 0; x <= 2 * reach_; x += kRun) taps_[count++] = runs + min(x, 2 * reach_ + 1 - kRun);
    combine_rows(count, out.part(top, 0, rows, out.width));
  }

  void combine_rows(int count, View<uint8_t> out) {
    for (int y = 0; y < out.height; ++y) {
      for (int i = 0; y > 0 && i < count; ++i) taps_[i] += strips_.stride;
      combine(count, out.width, out.row(y));
    }
  }

  View<const uint8_t> image_;
  int half_heights_[kMaxFootprintReach + 1];
  int column_at_[kMaxFootprintReach + 1];
  const uint8_t* taps_[kMostTaps];
  int reach_;
  int margin_;  // puts the strips in phase with the image: a load across cache lines costs double
  int columns_, strip_rows_;
  Plane<uint8_t> strips_;
};

template <int By>
struct Shifted {
  static constexpr int lane(int i) { return i + By; }
};

// Of two vectors that lie side by side: the bytes that start one after the first's start, and one before
// the second's. Whole words are shuffled and then shifted, because few processors can shuffle bytes so far.
using Words = Vec<std::uint32_t>;
IRISFAST_INLINE u8v one_on(u8v first, u8v second) {
  const auto a = reinterpret_cast<Words>(first), b = reinterpret_cast<Words>(second);
  return reinterpret_cast<u8v>(a >> 8 | shuffle<Shifted<1>>(a, b) << 24);
}
IRISFAST_INLINE u8v one_back(u8v first, u8v second) {
  const auto a = reinterpret_cast<Words>(first), b = reinterpret_cast<Words>(second);
  return reinterpret_cast<u8v>(b << 8 | shuffle<Shifted<kCount<Words> - 1>>(a, b) >> 24);
}

// The 3x3 square is too little work to pay for strips, so it goes from the image straight to `out`.
template <bool Largest>
void square_of_three(View<const uint8_t> image, int first, View<uint8_t> out) {
  const int width = image.width;
  for (int y = 0; y < out.height; ++y) {
    const uint8_t *above = image.row(max(first + y - 1, 0)), *here = image.row(first + y),
                  *below = image.row(min(first + y + 1, image.height - 1));
    uint8_t* const to = out.row(y);
    const uint8_t *ahead = image.row(min(first + y + 2, image.height - 1)),
                  *to_ahead = out.row(min(y + 1, out.height - 1));
    const auto column = [&](int x) {
      return extreme<Largest>(extreme<Largest>(load<u8v>(above + x), load<u8v>(below + x)),
                              load<u8v>(here + x));
    };
    const auto put = [&](int x, u8v left, u8v middle, u8v right) {
      store(to + x, extreme<Largest>(extreme<Largest>(left, right), middle));
    };
    const u8v neutral = splat<u8v>(Filter<Largest>::kNeutral), head = column(0), tail = column(width - kStep);
    put(0, one_back(neutral, head), head, column(1));
    int x = kStep - phase(to);
    if (x + 2 * kStep <= width) {
      u8v left = column(x - 1), middle = column(x);
      for (; x + 2 * kStep <= width; x += kStep) {
        // A large image comes from memory, and the next row's lines are asked for early.
        __builtin_prefetch(ahead + x), __builtin_prefetch(to_ahead + x, 1);
        const u8v next = column(x + kStep);
        put(x, left, middle, one_on(middle, next));
        left = one_back(middle, next), middle = next;
      }
    }
    if (x + kStep < width) put(x, column(x - 1), column(x), column(x + 1));
    put(width - kStep, column(width - kStep - 1), tail, one_on(tail, neutral));
  }
}

// Fills `out` with the result's rows from `first` on.
template <bool Largest>
void filter(View<const uint8_t> image, const Footprint& footprint, int first, View<uint8_t> out) {
  const bool is_small_square =
      footprint.reach == 1 && footprint.half_heights[0] == 1 && footprint.half_heights[1] == 1;
  if (is_small_square && image.width >= 2 * kStep) return square_of_three<Largest>(image, first, out);
  if (image.width >= kStep) return Filter<Largest>(image, footprint).run(first, out);
  const Plane<uint8_t> widened(image.height, kStep, Filter<Largest>::kNeutral), result(out.height, kStep);
  for (int y = 0; y < image.height; ++y) __builtin_memcpy(widened.row(y), image.row(y), image.width);
  filter<Largest>(widened, footprint, first, result);
  for (int y = 0; y < out.height; ++y) __builtin_memcpy(out.row(y), result.row(y), image.width);
}

// One filter and then its opposite, a band of rows at a time.
template <bool LargestFirst>
void filter_twice(View<const uint8_t> image, const Footprint& footprint, View<uint8_t> out) {
  const int height = image.height, width = image.width, reach = footprint.half_heights[0];
  const int band = max(kBandBytes / max(width, kStep), 4 * reach + kTallestStrip);
  const Plane<uint8_t> halfway(min(band + 2 * reach, height), width);
  int from = 0, to = 0;  // the rows of the first pass that `halfway` holds
  for (int top = 0; top < height; top += band) {
    const int rows = min(band, height - top), first = max(top - reach, 0),
              end = min(top + rows + reach, height);
    if (to > first)
      __builtin_memmove(halfway.row(0), halfway.row(first - from), (to - first) * halfway.stride);
    if (end > to) filter<LargestFirst>(image, footprint, to, halfway.part(to - first, 0, end - to, width));
    from = first, to = end;
    filter<!LargestFirst>(halfway.part(0, 0, to - from, width), footprint, top - from,
                          out.part(top, 0, rows, width));
  }
}

}  // namespace

template <>
void morphology<kIsa>(Morphology operation, View<const uint8_t> image, const Footprint& footprint,
                      View<uint8_t> out) {
  if (operation == Morphology::dilate) return filter<true>(image, footprint, 0, out);
  if (operation == Morphology::erode) return filter<false>(image, footprint, 0, out);
  (operation == Morphology::open ? filter_twice<false> : filter_twice<true>)(image, footprint, out);
}

}  // namespace irisfast
