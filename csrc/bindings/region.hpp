#pragma once

#include "bindings/arguments.hpp"
#include "geometry/region.hpp"

namespace irisfast::bindings {

// Labels whose first pixel lies at (top, left) of `image`. Keep them alive while the result is in use.
inline Region region_within(const Input<std::uint8_t>& image, const Input<std::uint8_t>& labels, int top,
                            int left) {
  require(top >= 0 && left >= 0 && top <= image.shape(0) - labels.shape(0) &&
              left <= image.shape(1) - labels.shape(1),
          "labels must lie within image");
  return {labels.view(), top, left};
}

}  // namespace irisfast::bindings
