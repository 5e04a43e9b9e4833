#include "imgproc/grey.hpp"

#include "simd/vec.hpp"

namespace irisfast {
namespace {

// A constant stride lets the compiler vectorise the loop.
template <int Channels>
void average(const std::uint8_t* __restrict colour, std::size_t pixels, std::uint8_t* __restrict grey) {
  for (std::size_t i = 0; i < pixels; ++i, colour += Channels) {
    grey[i] = static_cast<std::uint16_t>(colour[0] + colour[1] + colour[2] + 1) / 3;
  }
}

}  // namespace

template <>
void to_grey<kIsa>(const std::uint8_t* colour, int channels, std::size_t pixels, std::uint8_t* grey) {
  channels == 3 ? average<3>(colour, pixels, grey) : average<4>(colour, pixels, grey);
}

}  // namespace irisfast
