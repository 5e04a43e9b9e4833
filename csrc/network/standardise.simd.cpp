#include "network/convolve.hpp"
#include "simd/pack.hpp"

namespace irisfast {
namespace {

using std::uint16_t;
using std::uint8_t;

constexpr double kBytesPerSpread = 32, kMiddle = 128;
// The mean deviation, which glints move less than the standard deviation, is scaled to match it.
constexpr double kSpreadPerDeviation = 1.25;
constexpr int kLeastSpread = 128;  // half a grey level, so that a blank picture stays blank

double mean_distance(View<const uint16_t> grey, uint16_t level) {
  constexpr int kStep = kLanes<uint16_t>;
  const u16v levels = splat<u16v>(level);
  const int last = (grey.width - 1) / kStep * kStep;
  const u16v inside = (u16v)(iota<u16v>() < splat<u16v>(grey.width - last));
  std::int64_t total = 0;
  for (int y = 0; y < grey.height; ++y) {
    u32v sums{};
    for (int x = 0; x <= last; x += kStep) {
      const u16v v = load<u16v>(grey.row(y) + x), distance = max(v, levels) - min(v, levels);
      const u32v pairs = (u32v)(x < last ? distance : distance & inside);
      sums += (pairs & 0xffff) + (pairs >> 16);
    }
    total += sum(sums);
  }
  return static_cast<double>(total) / grey.height / grey.width;
}

template <int Patch>
void write_patches(View<const uint16_t> grey, int black, float gain, Lattice<uint8_t> out) {
  using Run = Vec<std::conditional_t<Patch == 2, uint16_t, std::uint32_t>>;  // each lane is a row of a patch
  for (int y = 0; y < grey.height; y += Patch) {
    for (int x = 0; x < grey.width; x += kVectorBytes) {
      Run rows[Patch], cells[Patch];
      for (int row = 0; row < Patch; ++row) {
        f32v values[4];
        for (int i = 0; i < 4; ++i) {
          values[i] = convert<float>(load<i32v>(grey.row(y + row) + x + i * kLanes<int>) - black) * gain;
        }
        cells[row] = (Run)saturate(values);
      }
      for (int round = 1; round < Patch; round *= 2) {
        for (int i = 0; i < Patch; ++i) rows[i] = cells[i];
        for (int i = 0; i < Patch / 2; ++i) {
          cells[2 * i] = interleave<0>(rows[i], rows[i + Patch / 2]);
          cells[2 * i + 1] = interleave<1>(rows[i], rows[i + Patch / 2]);
        }
      }
      uint8_t* const to = out.origin + y / Patch * out.row_step + x * Patch;
      if (x + kVectorBytes <= grey.width) {
        __builtin_memcpy(to, cells, sizeof cells);
      } else {
        __builtin_memcpy(to, cells, (grey.width - x) * Patch);
      }
    }
  }
}

}  // namespace

template <>
void standardise<kIsa>(View<const uint16_t> grey, int patch, Lattice<uint8_t> out) {
  const int mean = static_cast<int>(mean_distance(grey, 0));
  const int spread = static_cast<int>(kSpreadPerDeviation * mean_distance(grey, mean)) + kLeastSpread;
  const int black = mean - static_cast<int>((kMiddle + 0.5) / kBytesPerSpread * spread);
  const float gain = static_cast<float>(kBytesPerSpread / spread);
  patch == 2 ? write_patches<2>(grey, black, gain, out) : write_patches<4>(grey, black, gain, out);
}

}  // namespace irisfast
