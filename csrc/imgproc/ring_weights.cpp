#include <cmath>
#include <numbers>
#include <numeric>

#include "imgproc/texture.hpp"

namespace irisfast {

Plane<float> ring_weights(const Rings& rings) {
  // A pixel on the line between two sectors goes to the later one, however atan2 rounds.
  constexpr double kNudge = 1e-9;
  const std::span<const double> sectors = rings.sector_weights;
  const auto count = static_cast<double>(sectors.size());
  const double mean = std::accumulate(sectors.begin(), sectors.end(), 0.0) / count;
  const int reach = static_cast<int>(rings.outer_radius);

  Plane<float> weights(2 * reach + 1, 2 * reach + 1, 0.0f);
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) {
      const double radius = std::sqrt(dx * dx + dy * dy);
      if (radius > rings.outer_radius) continue;
      const double turn = 1 + kNudge + std::atan2(dy, dx) / (2 * std::numbers::pi);
      const double sector =
          radius == 0 ? mean : sectors[static_cast<std::size_t>(turn * count) % sectors.size()];
      const double ring = radius <= rings.inner_radius ? rings.inner_weight : rings.outer_weight;
      weights(reach + dy, reach + dx) = static_cast<float>(ring * sector / count);
    }
  }
  return weights;
}

}  // namespace irisfast
