#include "imgproc/padded.hpp"

#include <algorithm>

namespace irisfast {

Padded::Padded(View<const std::uint8_t> image, int margin)
    : margin_(margin), pixels_(image.height + 2 * margin, image.width + 2 * margin + kWidestVector) {
  for (int y = 0; y < pixels_.height; ++y) {
    const std::uint8_t* from = image.row(std::clamp(y - margin, 0, image.height - 1));
    std::uint8_t* to = std::fill_n(pixels_.row(y), margin, from[0]);
    std::fill_n(std::copy_n(from, image.width, to), margin + kWidestVector, from[image.width - 1]);
  }
}

}  // namespace irisfast
