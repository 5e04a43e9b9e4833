#include "recognition/patch.hpp"

#include "simd/vec.hpp"

namespace irisfast::codes {
namespace {

using std::int64_t;
using std::uint16_t;
using std::uint32_t;
using std::uint8_t;
using Image = View<const uint8_t>;

constexpr int kStep = kLanes<int>;
constexpr int kBurnt = 250;  // a grey from here on has lost its pattern
constexpr int kWhite = 255 << kGreyBits;

constexpr int kStripedPercent = 65;  // how well the two halves of the lines must agree on their offsets
constexpr int kStripeReach = 16;     // lines; changes slower than this are the light's
constexpr int kFineBits = 4;         // further bits of fraction, while steps are added up

void copy_row(Image image, Region region, int y, int left, int count, uint16_t* patch) {
  constexpr int kWide = kLanes<uint16_t>;
  for (int x = 0; x < count; x += kWide) {
    const u16v grey = load_first<u16v>(&image(y, left + x), image.width - left - x);
    store_first(patch + x, grey << kGreyBits | kHidden, count - x);
  }
  if (y < region.top || y >= region.top + region.labels.height) return;
  const int end = min(left + count, region.left + region.labels.width);
  for (int x = max(left, region.left); x < end; x += kWide) {
    const u16v labels = load_first<u16v>(&region.labels(y - region.top, x - region.left), end - x);
    const u16v pixels = load<u16v>(patch + x - left), greys = pixels & kGreyMask;
    const i16v clear = (labels == uint16_t{kIris}) & (greys < uint16_t{kBurnt << kGreyBits});
    store(patch + x - left, clear ? greys : pixels);
  }
}

// Only squares that lie wholly in the image are filled. The label is that of a square's middle.
void fill_patch(Image image, Region region, const Grid& grid, View<uint16_t> patch) {
  const int side = grid.shrink;
  const auto first = [&](int origin) { return max(0, (side - 1 - origin) / side); };
  const int begin = first(grid.left), end = min(patch.width, (image.width - grid.left) / side);
  const int bottom = min(patch.height, (image.height - grid.top) / side);
  if (begin >= end) return;
  const int left = grid.left + begin * side, count = (end - begin) * side;
  const Buffer<uint32_t> columns(count);
  uint32_t* const sums = columns.data();
  for (int row = first(grid.top); row < bottom; ++row) {
    const int y = grid.top + row * side;
    if (side == 1) {
      copy_row(image, region, y, left, count, &patch(row, begin));
      continue;
    }
    for (int x = 0; x < count; x += kStep) {
      u32v down{};
      for (int i = 0; i < side; ++i) down += load_first<u32v>(&image(y + i, left + x), count - x);
      store(sums + x, down);
    }
    for (int column = begin, x = 0; column < end; ++column, x += side) {
      int64_t total = 0;
      for (int i = 0; i < side; ++i) total += sums[x + i];
      const auto grey = static_cast<uint16_t>((total << kGreyBits) / (int64_t{side} * side));
      const bool hidden =
          region.label_at(y + side / 2, left + x + side / 2) != kIris || grey >= kBurnt << kGreyBits;
      patch(row, column) = hidden ? grey | kHidden : grey;
    }
  }
}

// The steps in grey from each line (a row, or a column) to the next, summed over clear pixels. Each line
// has two halves.
struct Steps {
  explicit Steps(int count) : lines(count), sums(2, count + kStep, 0), counts(2, count + kStep, 0) {}

  static i32v both_clear(i32v before, i32v after) { return ((before | after) & kHidden) == 0; }

  // The pattern of an iris differs between the halves of a line. Stripes do not.
  bool striped() const {
    int64_t agreement = 0, power = 0;
    for (int line = 2; line < lines; ++line) {
      int64_t bends[2], weight = counts(0, line);
      for (int half = 0; half < 2; ++half) {
        const auto mean = [&](int at) { return sums(half, at) / (counts(half, at) + 1); };
        bends[half] = mean(line) - mean(line - 1);
        weight = min<int64_t>(weight, min(counts(half, line), counts(half, line - 1)));
      }
      agreement += 2 * weight * bends[0] * bends[1],
          power += weight * (bends[0] * bends[0] + bends[1] * bends[1]);
    }
    return 100 * agreement > kStripedPercent * power;
  }

  // How much lighter each line is than those around it. All are zero unless there are stripes.
  Buffer<int> offsets() const {
    Buffer<int> found(lines + kStep, 0);
    if (!striped()) return found;
    const Buffer<int64_t> levels(lines, 0);
    for (int line = 1; line < lines; ++line) {
      const int64_t sum = sums(0, line) + sums(1, line);
      levels[line] = levels[line - 1] + sum * (1 << kFineBits) / (counts(0, line) + counts(1, line) + 1);
    }
    for (int line = 0; line < lines; ++line) {
      int64_t above = 0;
      for (int i = -kStripeReach; i <= kStripeReach; ++i) {
        above += (kStripeReach - abs(i)) * (levels[line] - levels[clamp(line + i, 0, lines - 1)]);
      }
      found[line] = static_cast<int>(above / (kStripeReach * kStripeReach << kFineBits));
    }
    return found;
  }

  int lines;
  Plane<int> sums, counts;
};

Steps steps_down(View<const uint16_t> patch) {
  Steps steps(patch.height);
  for (int y = 1; y < patch.height; ++y) {
    for (int half = 0; half < 2; ++half) {
      i32v sums{}, counts{};
      for (int x = half * patch.width / 2, end = (half + 1) * patch.width / 2; x < end; x += kStep) {
        const i32v before = load<i32v>(&patch(y - 1, x)), after = load<i32v>(&patch(y, x));
        const i32v clear = Steps::both_clear(before, after) & (iota<i32v>() < end - x);
        sums += (after - before) & clear, counts -= clear;
      }
      steps.sums(half, y) = sum(sums), steps.counts(half, y) = sum(counts);
    }
  }
  return steps;
}

// The halves meet where as many clear pixels lie above as below, which `down` tells.
Steps steps_across(View<const uint16_t> patch, const Steps& down) {
  const auto clear_in = [&](int y) { return down.counts(0, y) + down.counts(1, y); };
  int balance = 0;
  for (int y = 0; y < patch.height; ++y) balance -= clear_in(y);
  Steps steps(patch.width);
  for (int y = 0; y < patch.height; balance += 2 * clear_in(y++)) {
    int *const sums = steps.sums.row(balance >= 0), *const counts = steps.counts.row(balance >= 0);
    for (int x = 1; x < patch.width; x += kStep) {
      const i32v before = load<i32v>(&patch(y, x - 1)), after = load<i32v>(&patch(y, x));
      const i32v clear = Steps::both_clear(before, after);
      store(sums + x, load<i32v>(sums + x) + ((after - before) & clear));
      store(counts + x, load<i32v>(counts + x) - clear);
    }
  }
  return steps;
}

void remove_stripes(View<uint16_t> patch) {
  const Steps down = steps_down(patch);
  const Buffer<int> of_rows = down.offsets(), of_columns = steps_across(patch, down).offsets();
  for (int y = 0; y < patch.height; ++y) {
    for (int x = 0; x < patch.width; x += kStep) {
      const i32v pixels = load<i32v>(&patch(y, x));
      const i32v greys = (pixels & kGreyMask) - of_rows[y] - load<i32v>(&of_columns[x]);
      store(&patch(y, x), clamp(greys, i32v{}, splat<i32v>(kWhite)) | (pixels & kHidden));
    }
  }
}

}  // namespace

template <>
void cut_patch<kIsa>(Image image, Region region, const Grid& grid, View<uint16_t> patch) {
  fill_patch(image, region, grid, patch);
  remove_stripes(patch);
}

}  // namespace irisfast::codes
