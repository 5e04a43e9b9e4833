#include "imgproc/grey.hpp"

#include "simd/colour.hpp"

namespace irisfast {
namespace {

// A constant stride lets the compiler vectorise the loop.
template <int Channels>
void average(const std::uint8_t* __restrict colour, std::size_t pixels, std::uint8_t* __restrict grey) {
  std::size_t i = 0;
#if defined(__AVX2__)
  for (; i + 2 * kVectorBytes <= pixels; i += kVectorBytes, colour += Channels * kVectorBytes) {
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

}  // namespace irisfast
