// The labels of a box within an image, as in Segmentation.region. Outside the box, all is background.
#pragma once

#include "core/labels.hpp"
#include "geometry/shapes.hpp"

namespace irisfast {

struct Region {
  View<const std::uint8_t> labels;
  int top, left;

  // The box's part of the image, and an ellipse in that part's coordinates.
  IRISFAST_INLINE View<const std::uint8_t> of(View<const std::uint8_t> image) const {
    return image.part(top, left, labels.height, labels.width);
  }
  IRISFAST_INLINE Ellipse of(Ellipse e) const { return {e.x - left, e.y - top, e.rx, e.ry, e.angle}; }
};

}  // namespace irisfast
