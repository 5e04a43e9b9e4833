#include "imgproc/morphology.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kUnroll = 2, kBlock = kUnroll * kLanes<uint8_t>;

template <bool Largest>
IRISFAST_INLINE void extreme_of(const uint8_t* const* rows, int count, int width, uint8_t* out) {
  for (int x = 0; x < width; x += kBlock) {
    u8v best[kUnroll];
    for (int k = 0; k < kUnroll; ++k) best[k] = load<u8v>(rows[0] + x + k * kLanes<uint8_t>);
    for (int i = 1; i < count; ++i) {
      for (int k = 0; k < kUnroll; ++k) {
        const u8v next = load<u8v>(rows[i] + x + k * kLanes<uint8_t>);
        best[k] = Largest ? max(best[k], next) : min(best[k], next);
      }
    }
    for (int k = 0; k < kUnroll; ++k) store(out + x + k * kLanes<uint8_t>, best[k]);
  }
}

// Each column of the footprint extends the one outside it by a few rows, and the result is the
// extreme of the columns, shifted: O(height + width) a pixel for any footprint.
template <bool Largest>
void filter(View<const uint8_t> image, const Footprint& footprint, View<uint8_t> out) {
  constexpr uint8_t kNeutral = Largest ? 0 : 255;
  const int width = image.width, reach = min(footprint.reach, width - 1);
  const int tallest = min(footprint.half_heights[0], image.height - 1);
  const int margin = round_up(reach, kLanes<uint8_t>), depth = 2 * tallest + 1;
  // The image's last rows, each column's extremes, and the result.
  const Plane<uint8_t> rows(depth + reach + 2, width + 2 * margin + kBlock, kNeutral);
  uint8_t* const result = rows.row(depth + reach + 1);
  const uint8_t* stacked[2 * kMaxFootprintReach + 2];
  const uint8_t* shifted[2 * kMaxFootprintReach + 2];

  for (int y = 0, copied = 0; y < image.height; ++y) {
    for (; copied < min(image.height, y + tallest + 1); ++copied) {
      __builtin_memcpy(rows.row(copied % depth) + margin, image.row(copied), width);
    }
    const int slot = y % depth;
    const uint8_t* column = rows.row(slot) + margin;
    for (int dx = reach, dy = 1; dx >= 0; --dx) {
      int count = 0;
      stacked[count++] = column;
      for (; dy <= min(footprint.half_heights[dx], tallest); ++dy) {
        if (y - dy >= 0) stacked[count++] = rows.row(slot - dy + (slot < dy ? depth : 0)) + margin;
        if (y + dy < image.height)
          stacked[count++] = rows.row(slot + dy - (slot + dy < depth ? 0 : depth)) + margin;
      }
      if (count > 1) {
        uint8_t* const taller = rows.row(depth + dx) + margin;
        extreme_of<Largest>(stacked, count, width, taller);
        column = taller;
      }
      shifted[reach - dx] = column - dx;
      shifted[reach + dx] = column + dx;
    }
    extreme_of<Largest>(shifted, 2 * reach + 1, width, result);
    __builtin_memcpy(out.row(y), result, width);
  }
}

}  // namespace

template <>
void morphology<kIsa>(Morphology operation, View<const uint8_t> image, const Footprint& footprint,
                      View<uint8_t> out) {
  const bool dilates_first = operation == Morphology::dilate || operation == Morphology::close;
  (dilates_first ? filter<true> : filter<false>)(image, footprint, out);
  if (operation == Morphology::open) filter<true>(out, footprint, out);
  if (operation == Morphology::close) filter<false>(out, footprint, out);
}

}  // namespace irisfast
