#include "imgproc/resample_taps.hpp"

#include <algorithm>

namespace irisfast {

Taps::Taps(double origin, double step, int outputs, int size)
    : starts(outputs + 1),
      list(outputs * static_cast<std::size_t>(std::clamp<double>(step + 3, 3, kTapTotal + 1))) {
  const double length = std::max(step, 1.0), per_input = kTapTotal / length;
  const auto input_at = [size](double place) { return static_cast<int>(std::clamp(place, 0.0, size - 1.0)); };
  Tap* const taps = list.data();
  int count = 0;
  for (int i = 0; i < outputs; ++i) {
    starts[i] = count;
    const double start = origin + i * step + 0.5 - length / 2;
    const int last = input_at(start + length);
    // Rounding the running total, not each weight, keeps their sum exact.
    for (int input = input_at(start), given = 0; given < kTapTotal; ++input) {
      const double share = std::clamp<double>((input + 1 - start) * per_input, 0, kTapTotal);
      const int total = input >= last ? kTapTotal : static_cast<int>(share + 0.5);
      if (total > given) taps[count++] = {input, static_cast<std::uint32_t>(total - given)};
      given = total;
    }
  }
  starts[outputs] = count;
}

Taps::~Taps() = default;

void Taps::pair_up(int first, int gap_at, int gap) {
  Tap* const taps = list.data();
  int count = 0, read = 0;
  for (std::size_t i = 1; i < starts.size(); ++i) {
    for (int previous = -1, end = starts[i]; read < end; ++read) {
      const int offset = taps[read].input - first, place = offset + (offset >= gap_at ? gap : 0);
      const Tap half{place / 2, taps[read].weight << place % 2 * 16};
      if (half.input == previous) {
        taps[count - 1].weight |= half.weight;
      } else {
        taps[count++] = half;
      }
      previous = half.input;
    }
    starts[i] = count;
  }
}

}  // namespace irisfast
