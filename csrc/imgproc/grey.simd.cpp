#include "imgproc/grey.hpp"

#include "simd/colour.hpp"

namespace irisfast {
namespace {

// A constant stride lets the compiler vectorise the loop.
template <int Channels>
void average(const std::uint8_t* __restrict colour, std::size_t pixels, std::uint8_t* __restrict grey) {
  std::size_t i = 0;
#if defined(__AVX2__)
  constexpr int kAhead = 4096;  // bytes; the processor's own fetching stops at the end of each page
  for (; i + 2 * kVectorBytes <= pixels; i += kVectorBytes, colour += Channels * kVectorBytes) {
    for (int line = 0; line < Channels * kVectorBytes; line += 64) __builtin_prefetch(colour + kAhead + line);
    __builtin_prefetch(grey + i + kAhead / Channels, 1);
    store(grey + i, mean_of_three<Channels>(colour));
  }
#endif
  for (; i < pixels; ++i, colour += Channels) {
    grey[i] = static_cast<std::uint16_t>(colour[0] + colour[1] + colour[2] + 1) / 3;
  }
}

}  // namespace

template <>
void to_grey<kIsa>(const std::uint8_t* colour, int channels, std::size_t pixels, std::uint8_t* grey) {
  channels == 3 ? average<3>(colour, pixels, grey) : average<4>(colour, pixels, grey);
}

template <>
void narrow<kIsa>(const std::uint16_t* words, int shift, std::size_t count, std::uint8_t* bytes) {
  constexpr std::size_t kStep = kLanes<std::uint16_t>;
  const auto narrowed = [shift](u16v v) { return min(v >> shift, splat<u16v>(255)); };
  std::size_t i = 0;
  for (; i + kStep <= count; i += kStep) store(bytes + i, narrowed(load<u16v>(words + i)));
  const int rest = static_cast<int>(count - i);
  store_first(bytes + i, narrowed(load_first<u16v>(words + i, rest)), rest);
}

}  // namespace irisfast
