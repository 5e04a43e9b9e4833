#pragma once

#include <algorithm>

#include "core/plane.hpp"

namespace irisfast {

// The value between pixels, with the frame's edge pixels extended outwards. NaN counts as 0.
template <class Pixel>
inline float bilinear(View<const Pixel> image, float x, float y) {
  x = x > 0 ? std::min(x, image.width - 1.0f) : 0;
  y = y > 0 ? std::min(y, image.height - 1.0f) : 0;
  const int left = std::min(static_cast<int>(x), image.width - 1),
            top = std::min(static_cast<int>(y), image.height - 1);
  const int right = std::min(left + 1, image.width - 1);
  const Pixel *above = image.row(top), *below = image.row(std::min(top + 1, image.height - 1));
  const float fx = x - left, upper = above[left] + fx * (above[right] - above[left]);
  const float lower = below[left] + fx * (below[right] - below[left]);
  return upper + (y - top) * (lower - upper);
}

}  // namespace irisfast
