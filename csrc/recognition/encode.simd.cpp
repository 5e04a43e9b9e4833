#include "recognition/patch.hpp"
#include "simd/lookup.hpp"

namespace irisfast::codes {
namespace {

using std::uint16_t;
using std::uint32_t;
using std::uint8_t;
using Image = View<const uint8_t>;

constexpr int kStep = kLanes<int>;
constexpr int kMeanReach = 26;                   // columns on each side that the local mean is taken over
constexpr int kMaskReach = 2, kFewestClear = 8;  // of the ten cells around a ring's bits
constexpr int kCellGain = 4 << kGreyBits, kRadialGain = 6;
// Responses under a sixteenth of a grey level are those of a painted or clipped area.
constexpr int kFaintest = kCellGain * kRadialGain * kGaborGain / 16;

// A value for each cell. Any column can be asked for, and zeros lie past both ends of each.
class Sheet {
 public:
  Sheet() : cells_(kColumns * kPitch + kStep, 0), first_(cells_.data() + kStep) {}
  int* at(int column, int row) const { return first_ + (column & (kColumns - 1)) * kPitch + row; }
  i32v operator()(int column, int row) const { return load<i32v>(at(column, row)); }

 private:
  static constexpr int kPitch = kRows + kStep;
  Buffer<int> cells_;
  int* first_;
};

// `clear` is 1 for a cell whose four samples all show iris. The others get a grey of zero.
void sample(View<const uint16_t> patch, const Grid& grid, const Sheet& greys, const Sheet& clear) {
  constexpr int kOne = 1 << kPlaceBits, kSamples = 4;
  const auto* const upper = reinterpret_cast<const uint8_t*>(patch.row(0));
  const auto* const lower = reinterpret_cast<const uint8_t*>(patch.row(1));
  for (int column = 0; column < kColumns; ++column) {
    // All addresses come first, so that the reads do not wait on them.
    alignas(kVectorBytes) int offsets[kSamples][kRows], across[kSamples][kRows], down[kSamples][kRows];
    for (int i = 0; i < kSamples; ++i) {
      const Grid::Spoke spoke = grid.spokes[2 * column + i / 2];
      for (int row = 0; row < kRows; row += kStep) {
        const i32v share = load<i32v>(&grid.shares[i % 2][row]);
        const i32v x = spoke.x + (share * spoke.across >> kShareBits);
        const i32v y = spoke.y + (share * spoke.down >> kShareBits);
        store(&offsets[i][row], 2 * ((y >> kPlaceBits) * static_cast<int>(patch.stride) + (x >> kPlaceBits)));
        store(&across[i][row], x & (kOne - 1)), store(&down[i][row], y & (kOne - 1));
      }
    }
    for (int row = 0; row < kRows; row += kStep) {
      i32v total{}, flags{};
      for (int i = 0; i < kSamples; ++i) {
        const i32v x = load<i32v>(&across[i][row]), y = load<i32v>(&down[i][row]);
        const i32v above = look_up<int>(upper, &offsets[i][row]),
                   below = look_up<int>(lower, &offsets[i][row]);
        const auto along = [&](i32v pair) {
          return ((pair & kGreyMask) << kPlaceBits) + x * ((pair >> 16 & kGreyMask) - (pair & kGreyMask));
        };
        total += (along(above) << kPlaceBits) + y * (along(below) - along(above));
        const i32v nearest = y < kOne / 2 ? above : below;
        flags |= x < kOne / 2 ? nearest : nearest >> 16;
      }
      const i32v is_clear = (flags & kHidden) == 0;
      store(greys.at(column, row), total >> 2 * kPlaceBits & is_clear),
          store(clear.at(column, row), -is_clear);
    }
  }
}

// Takes the mean of its clear neighbours from each cell, so that a lid or a lash leaves no edge behind.
void remove_light(const Sheet& greys, const Sheet& clear, const Sheet& pattern) {
  for (int row = 0; row < kRows; row += kStep) {
    i32v total{}, count{};
    for (int c = -kMeanReach; c < kMeanReach; ++c) total += greys(c, row), count += clear(c, row);
    for (int c = 0; c < kColumns; ++c) {
      total += greys(c + kMeanReach, row), count += clear(c + kMeanReach, row);
      // Both are exact as floats, and IEEE 754 rounds their quotient in one way.
      const i32v mean = convert<int>(convert<float>(total) / convert<float>(max(count, splat<i32v>(1))));
      store(pattern.at(c, row), (greys(c, row) - mean) & -clear(c, row));
      total -= greys(c - kMeanReach, row), count -= clear(c - kMeanReach, row);
    }
  }
}

// The Gabor filters are separable: a short blur across the rows, and then the wave along them.
void filter(const Sheet& pattern, const Sheet& blurred, const Sheet& responses) {
  const GaborTaps& taps = gabor_taps();
  for (int row = 0; row < kRows; row += kStep) {
    for (int c = 0; c < kColumns; ++c) {
      store(blurred.at(c, row),
            pattern(c, row - 1) + (kRadialGain - 2) * pattern(c, row) + pattern(c, row + 1));
    }
  }
  for (int row = 0; row < kRows; row += kStep) {
    for (int c = 0; c < kColumns; ++c) {
      i32v response{};
      for (int i = 0; i <= 2 * kGaborReach; ++i) {
        response += load<i32v>(&taps.at[i][row]) * blurred(c + i - kGaborReach, row);
      }
      store(responses.at(c, row), response);
    }
  }
}

void take_signs(const Sheet& responses, const Sheet& clear, Code& code) {
  code = {};
  for (int c = 0; c < kColumns; ++c) {
    u32v signs{}, usable{};
    for (int row = 0; row < kRows; row += kStep) {
      // The lane of each ring's first row judges both of its rows.
      i32v cells{}, strongest{};
      for (int near = c - kMaskReach; near <= c + kMaskReach; ++near) {
        cells += clear(near, row) + clear(near, row + 1);
        strongest = max(strongest, max(abs(responses(near, row)), abs(responses(near, row + 1))));
      }
      const u32v bit = splat<u32v>(1) << (iota<u32v>() + row);
      signs |= bit & (u32v)(responses(c, row) > 0);
      usable |= bit & (u32v)((cells >= kFewestClear) & (strongest >= kFaintest));
    }
    const uint32_t rings = sum(usable) & kEvenBits;
    code.bits[c % kSectorWidth][c / kSectorWidth] = sum(signs) & rings * 3;
    code.masks[c % kSectorWidth / 2][c / kSectorWidth] |= rings << c % 2;
  }
}

}  // namespace

template <>
void encode<kIsa>(Image image, Region region, Ellipse pupil, Ellipse iris, Code& code) {
  const Grid grid(pupil, iris);
  const Plane<uint16_t> patch(grid.height, grid.width, kHidden);
  cut_patch<kIsa>(image, region, grid, patch);
  const Sheet values, clear, spare;
  sample(patch, grid, values, clear);
  remove_light(values, clear, spare);
  filter(spare, values, spare);
  take_signs(spare, clear, code);
}

}  // namespace irisfast::codes
