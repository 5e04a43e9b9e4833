#include "labelling/rays.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/bilinear.hpp"

namespace irisfast {

std::vector<Sample> cast_rays(View<const std::uint8_t> labels, Point origin, Label from, Label to,
                              const Ellipse& expected, double band, int count) {
  constexpr double kStep = 0.5;
  const double cos = std::cos(expected.angle), sin = std::sin(expected.angle);
  const auto to_unit_circle = [&](double x, double y) {
    return Point{(x * cos + y * sin) / expected.rx, (y * cos - x * sin) / expected.ry};
  };
  const Point start = to_unit_circle(origin.x - expected.x, origin.y - expected.y);
  const double room = 1 - start.x * start.x - start.y * start.y;
  std::vector<Sample> samples;
  if (!(room > 0)) return samples;
  const double reach =
      std::min<double>(band * std::sqrt(expected.rx * expected.ry), labels.height + labels.width);
  for (int ray = 0; ray < count; ++ray) {
    const double dx = std::cos(2 * kPi * ray / count), dy = std::sin(2 * kPi * ray / count);
    const Point along = to_unit_circle(dx, dy);
    const double a = along.x * along.x + along.y * along.y, b = along.x * start.x + along.y * start.y;
    const double crossing = (std::sqrt(b * b + a * room) - b) / a;
    const auto has = [&](double distance, Label label) {
      const double x = origin.x + distance * dx + 0.5, y = origin.y + distance * dy + 0.5;
      return distance >= 0 && x >= 0 && y >= 0 && x < labels.width && y < labels.height &&
             labels(static_cast<int>(y), static_cast<int>(x)) == label;
    };
    // Outwards and inwards by turns: 0, 1, -1, 2, -2...
    for (int step = 0; std::abs(step) * kStep <= reach; step = step > 0 ? -step : 1 - step) {
      const double distance = crossing + step * kStep;
      if (has(distance - kStep / 2, from) && has(distance + kStep / 2, to)) {
        samples.push_back({origin.x + distance * dx, origin.y + distance * dy, 1});
        break;
      }
    }
  }
  return samples;
}

std::vector<Sample> mirror_points(std::vector<Sample> samples, Point centre, int count, double share) {
  const auto direction = [&](const Sample& s) {
    const double turns = std::atan2(s.y - centre.y, s.x - centre.x) / (2 * kPi) + 1;
    return static_cast<int>(turns * count + 0.5) % count;
  };
  std::vector<bool> taken(count);
  for (const Sample& s : samples) taken[direction(s)] = true;
  for (std::size_t i = 0, given = samples.size(); i < given; ++i) {
    const Sample mirrored{2 * centre.x - samples[i].x, samples[i].y, share * samples[i].weight};
    if (!taken[direction(mirrored)]) samples.push_back(mirrored);
  }
  return samples;
}

std::vector<Sample> snap_to_edges(View<const std::uint8_t> image, std::vector<Sample> samples, Point centre,
                                  int reach, int width, double half) {
  // An edge that crosses the ray at a slant, as a lid's or a lash's does, loses the rise across the ray.
  constexpr float kAside = 1.5f;
  const int side = reach + 1, length = 2 * (side + width) + 1;
  for (Sample& s : samples) {
    const double radius = std::hypot(s.x - centre.x, s.y - centre.y);
    const float dx = (s.x - centre.x) / radius, dy = (s.y - centre.y) / radius;
    std::array<float, 4 * kMaxSnapReach + 3> grey, slant, rise;
    for (int i = 0; i < length; ++i) {
      const float x = s.x + (i - side - width) * dx, y = s.y + (i - side - width) * dy;
      const float left = bilinear(image, x + kAside * dy, y - kAside * dx),
                  right = bilinear(image, x - kAside * dy, y + kAside * dx);
      grey[i] = (left + right) / 2, slant[i] = (left - right) / (2 * kAside);
    }
    for (int i = 0; i <= 2 * side; ++i) {
      rise[i] = 0;
      for (int k = 1; k <= width; ++k) rise[i] += (grey[i + width + k] - grey[i + width - k]) / width;
    }
    const int best = static_cast<int>(std::max_element(&rise[1], &rise[2 * side]) - &rise[0]);
    const float before = rise[best] - rise[best - 1], after = rise[best] - rise[best + 1];
    const float strength = rise[best] - (width + 1) * std::abs(slant[best + width]);
    if (!(before >= 0 && after >= 0 && before + after > 0 && strength > 0)) {
      s.weight = 0;
      continue;
    }
    const double move = best - side + (before - after) / (2 * (before + after));
    s = {s.x + move * dx, s.y + move * dy, s.weight * strength / (strength + half)};
  }
  std::erase_if(samples, [](const Sample& s) { return s.weight == 0; });
  return samples;
}

}  // namespace irisfast
