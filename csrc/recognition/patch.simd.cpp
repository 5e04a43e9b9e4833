#include "recognition/patch.hpp"

#include "simd/lookup.hpp"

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

void copy_row(Image image, int y, int left, int count, uint16_t* patch) {
  for (int x = 0; x < count; x += kLanes<uint16_t>) {
    const u16v grey = load_first<u16v>(&image(y, left + x), image.width - left - x);
    store_first(patch + x, grey << kGreyBits | kHidden, count - x);
  }
}

// The means of `count` squares side by side, rounded down. `offsets` holds 4 * side * i, and `sums` is room.
void shrink_row(Image image, int y, int left, int side, int count, const int* offsets, int* sums,
                uint16_t* patch) {
  for (int x = 0; x < count * side; x += kStep) {
    i32v down{};
    for (int i = 0; i < side; ++i) down += load_first<i32v>(&image(y + i, left + x), image.width - left - x);
    store(sums + x, down);
  }
  for (int x = 0; x < count * side; x += kStep) {
    u32v across{};
    for (int i = 0; i < side; ++i) across += load<u32v>(sums + x + i);
    store(sums + x, across);
  }
  const int area = side * side;
  for (int x = 0; x < count; x += kStep) {
    const u32v total = look_up<uint32_t>(reinterpret_cast<const uint8_t*>(sums), offsets + x) << kGreyBits;
    // The remainder corrects whatever the floats round.
    const u32v guess = (u32v)convert<int>(convert<float>(total) * (1.0f / area));
    const i32v remainder = (i32v)(total - guess * area);
    store_first(patch + x, ((i32v)guess + (remainder < 0) - (remainder >= area)) | kHidden, count - x);
  }
}

// Clears the flags of `count` pixels where `labels` says iris, unless they are burnt out.
void reveal(const uint8_t* labels, int count, uint16_t* patch) {
  for (int x = 0; x < count; x += kLanes<uint16_t>) {
    const u16v pixels = load<u16v>(patch + x), greys = pixels & kGreyMask;
    const i16v iris = load_first<u16v>(labels + x, count - x) == uint16_t{kIris};
    store(patch + x, (iris & (greys < uint16_t{kBurnt << kGreyBits})) ? greys : pixels);
  }
}

// Only squares that lie wholly in the image are filled. The label is that of a square's middle.
void fill_patch(Image image, Region region, const Grid& grid, View<uint16_t> patch) {
  const int side = grid.shrink;
  // The first square that starts at or after `place`, where square 0 starts at `origin`.
  const auto from = [&](int place, int origin) { return max(0, (place - origin + side - 1) / side); };
  const int begin = from(0, grid.left), end = min(patch.width, (image.width - grid.left) / side);
  const int bottom = min(patch.height, (image.height - grid.top) / side);
  if (begin >= end) return;
  const int middle = grid.left + side / 2, first = max(begin, from(region.left, middle));
  const int labelled = min(end, from(region.left + region.labels.width, middle)) - first;

  const Buffer<int> sums((end - begin + 1) * side + kStep, 0), offsets(end - begin + kStep, 0);
  for (int i = 0; i < end - begin; ++i) offsets[i] = sizeof(int) * side * i;
  const Buffer<uint8_t> picked(patch.width);
  for (int row = from(0, grid.top); row < bottom; ++row) {
    const int y = grid.top + row * side, left = grid.left + begin * side,
              label_row = y + side / 2 - region.top;
    side == 1
        ? copy_row(image, y, left, end - begin, &patch(row, begin))
        : shrink_row(image, y, left, side, end - begin, offsets.data(), sums.data(), &patch(row, begin));
    if (labelled <= 0 || label_row < 0 || label_row >= region.labels.height) continue;
    const uint8_t* labels = &region.labels(label_row, middle + first * side - region.left);
    if (side > 1) {
      uint8_t* const middles = picked.data();
      for (int i = 0; i < labelled; ++i) middles[i] = labels[i * side];
      labels = middles;
    }
    reveal(labels, labelled, &patch(row, first));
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
  const Steps across = steps_across(patch, down);
  if (!down.striped() && !across.striped()) return;
  const Buffer<int> of_rows = down.offsets(), of_columns = across.offsets();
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
