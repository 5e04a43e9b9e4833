#include "network/convolve.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint16_t;
using std::uint8_t;

constexpr double kBytesPerSpread = 32, kMiddle = 128;
// The mean deviation, which glints move less than the standard deviation, is scaled to match it.
constexpr double kSpreadPerDeviation = 1.25;
constexpr int kLeastSpread = 128;  // half a grey level, so that a blank picture stays blank

double mean_distance(View<const uint16_t> grey, int level) {
  std::int64_t total = 0;
  for (int y = 0; y < grey.height; ++y) {
    int row_total = 0;
    for (int x = 0; x < grey.width; ++x) row_total += abs(grey(y, x) - level);
    total += row_total;
  }
  return static_cast<double>(total) / grey.height / grey.width;
}

template <int Patch>
void write_patches(View<const uint16_t> grey, int black, float gain, Lattice<uint8_t> out) {
  const Plane<uint8_t> bytes(1, grey.width);
  for (int y = 0; y < grey.height; ++y) {
    for (int x = 0; x < grey.width; x += kLanes<float>) {
      const f32v value = convert<float>(load<i32v>(grey.row(y) + x) - black) * gain;
      store(bytes.data + x, clamp(value, f32v{}, splat<f32v>(255)));
    }
    uint8_t* const cells = out.origin + y / Patch * out.row_step + y % Patch * Patch;
    const uint8_t* const from = bytes.data;
    for (int x = 0; x < grey.width; x += Patch) __builtin_memcpy(cells + x * Patch, from + x, Patch);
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
