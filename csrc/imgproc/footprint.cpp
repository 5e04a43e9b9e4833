#include <algorithm>
#include <cmath>

#include "imgproc/morphology.hpp"

namespace irisfast {

Footprint Footprint::disc(double radius) {
  Footprint disc{static_cast<int>(radius), {}};
  for (int dx = 0, dy = disc.reach; dx <= disc.reach; ++dx) {
    while (std::sqrt(dx * dx + dy * dy) > radius) --dy;
    disc.half_heights[dx] = dy;
  }
  return disc;
}

Footprint Footprint::rectangle(int height, int width) {
  Footprint rectangle{width / 2, {}};
  std::fill_n(rectangle.half_heights, rectangle.reach + 1, height / 2);
  return rectangle;
}

}  // namespace irisfast
