#include "imgproc/morphology.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kStep = kLanes<uint8_t>;
// Rows that pass through each stage together. A shifted load stalls if it closely follows the store.
constexpr int kStrip = 8;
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
        strips_((columns_ + 1) * kStrip, image.width + 2 * margin_ + kStep, kNeutral) {}

  [[gnu::flatten]] void run(View<uint8_t> out) {
    for (int top = 0; top < image_.height; top += kStrip) {
      const int rows = min(kStrip, image_.height - top);
      for (int i = 0; i < rows; i += 2) outermost_column(top + i, strip(0, i), strip(0, i + 1));
      for (int column = 1; column < columns_; ++column) {
        for (int i = 0; i < rows; ++i) extend_column(column, top + i, i);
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

  uint8_t* strip(int column, int row) const { return strips_.row(column * kStrip + row) + margin_; }
  // Repeating the edge row changes no extreme.
  const uint8_t* source(int y) const { return image_.row(clamp(y, 0, image_.height - 1)); }

  void combine(int count, int width, uint8_t* out) const {
    scan<Largest>(taps_, count, width, out, [out](std::ptrdiff_t x, u8v best) { store(out + x, best); });
  }

  // Rows y and y + 1 share all but one of their sources.
  void outermost_column(int y, uint8_t* upper, uint8_t* lower) {
    const int half = half_heights_[0];
    if (half == 0) {
      __builtin_memcpy(upper, source(y), image_.width);
      __builtin_memcpy(lower, source(y + 1), image_.width);
      return;
    }
    for (int i = 0; i < 2 * half; ++i) taps_[i] = source(y + 1 - half + i);
    scan<Largest>(taps_, 2 * half, image_.width, upper,
                  [=, top = source(y - half), bottom = source(y + 1 + half)](std::ptrdiff_t x, u8v shared) {
                    store(upper + x, extreme<Largest>(shared, load<u8v>(top + x)));
                    store(lower + x, extreme<Largest>(shared, load<u8v>(bottom + x)));
                  });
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
  int columns_;
  Plane<uint8_t> strips_;
};

template <bool Largest>
void filter(View<const uint8_t> image, const Footprint& footprint, View<uint8_t> out) {
  if (image.width >= kStep) return Filter<Largest>(image, footprint).run(out);
  const Plane<uint8_t> widened(image.height, kStep, Filter<Largest>::kNeutral), result(image.height, kStep);
  for (int y = 0; y < image.height; ++y) __builtin_memcpy(widened.row(y), image.row(y), image.width);
  filter<Largest>(widened, footprint, result);
  for (int y = 0; y < image.height; ++y) __builtin_memcpy(out.row(y), result.row(y), image.width);
}

}  // namespace

template <>
void morphology<kIsa>(Morphology operation, View<const uint8_t> image, const Footprint& footprint,
                      View<uint8_t> out) {
  if (operation == Morphology::dilate) return filter<true>(image, footprint, out);
  if (operation == Morphology::erode) return filter<false>(image, footprint, out);
  const Plane<uint8_t> halfway(image.height, image.width);
  (operation == Morphology::open ? filter<false> : filter<true>)(image, footprint, halfway);
  (operation == Morphology::open ? filter<true> : filter<false>)(halfway, footprint, out);
}

}  // namespace irisfast
