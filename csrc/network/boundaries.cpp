#include "network/boundaries.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/fit.hpp"

namespace irisfast {
namespace {

double bilinear(View<const float> map, double x, double y) {
  const int left = static_cast<int>(x), top = static_cast<int>(y);
  const float *row = map.row(top) + left, *below = row + map.stride;
  const double fx = x - left, upper = row[0] + fx * (row[1] - row[0]),
               lower = below[0] + fx * (below[1] - below[0]);
  return upper + (y - top) * (lower - upper);
}

// Points are weighted by how sharply the map falls there.
std::vector<Sample> trace_outline(View<const float> map, int rays) {
  // A pupil too faint to reach even odds still has a likeliest outline.
  constexpr float kLeastDepth = 1.5;
  float peak = map(0, 0);
  for (int y = 0; y < map.height; ++y)
    peak = std::max(peak, *std::max_element(map.row(y), map.row(y) + map.width));
  const double level = std::min(0.0, double{peak} - kLeastDepth), core = (level + peak) / 2;
  Point middle{0, 0};
  int inside = 0;
  for (int y = 0; y < map.height; ++y) {
    int across = 0, count = 0;
    for (int x = 0; x < map.width; ++x) {
      const int is_core = map(y, x) >= static_cast<float>(core);
      across += is_core * x, count += is_core;
    }
    middle.x += across, middle.y += static_cast<double>(count) * y, inside += count;
  }
  middle = {middle.x / inside, middle.y / inside};

  std::vector<Sample> samples;
  for (int ray = 0; ray < rays; ++ray) {
    const double dx = std::cos(2 * kPi * ray / rays), dy = std::sin(2 * kPi * ray / rays);
    double before = 0;
    for (double x = middle.x, y = middle.y; x >= 0 && y >= 0 && x < map.width - 1 && y < map.height - 1;
         x += dx, y += dy) {
      const double now = bilinear(map, x, y) - level;
      if (before > 0 && now <= 0) {
        const double back = now / (now - before);
        samples.push_back({x - back * dx, y - back * dy, before - now});
        break;
      }
      before = now;
    }
  }
  return samples;
}

// Where the columns within `reach` of x leave the opening, upwards or downwards.
std::vector<Sample> trace_lid(View<const float> opening, double x, double reach, bool upper) {
  std::vector<Sample> samples;
  const int direction = upper ? -1 : 1, last = upper ? 0 : opening.height - 1;
  for (int column = 0; column < opening.width; column += 2) {
    if (std::abs(column - x) > reach) continue;
    int y = 0;
    for (int row = 1; row < opening.height; ++row) y = opening(row, column) > opening(y, column) ? row : y;
    if (opening(y, column) <= 0) continue;
    while (y != last && opening(y + direction, column) > 0) y += direction;
    // A lid beyond the map is put on its edge, and hardly counts.
    constexpr double kUnseenWeight = 0.01;
    const double inside = opening(y, column), drop = y == last ? 0 : inside - opening(y + direction, column);
    samples.push_back({static_cast<double>(column), y + (y == last ? 0 : direction * inside / drop),
                       y == last ? kUnseenWeight : 1});
  }
  return samples;
}

}  // namespace

std::vector<Candidate> find_candidates(const View<const float> (&cells)[4], int count) {
  constexpr float kFarthest = 5;  // bounds each log radius and offset
  const View<const float> score = cells[0];
  const auto said_by = [&](int y, int x) {
    const auto read = [&](int plane) { return std::clamp(cells[plane](y, x), -kFarthest, kFarthest); };
    const double radius = std::exp(read(3));
    return Candidate{x + radius * read(1), y + radius * read(2), radius, score(y, x)};
  };
  std::vector<Candidate> found;
  const auto is_taken = [&](int y, int x) {
    return std::ranges::any_of(found, [&](const Candidate& c) {
      return (x - c.x) * (x - c.x) + (y - c.y) * (y - c.y) < (c.radius + 1) * (c.radius + 1);
    });
  };
  while (std::ssize(found) < count) {
    int top = -1, left = -1;
    for (int y = 0; y < score.height; ++y) {
      for (int x = 0; x < score.width; ++x) {
        if ((top < 0 || score(y, x) > score(top, left)) && !is_taken(y, x)) top = y, left = x;
      }
    }
    if (top < 0) break;
    Candidate mean{0, 0, 0, score(top, left)};
    double total = 0;
    for (int y = std::max(top - 1, 0); y < std::min(top + 2, score.height); ++y) {
      for (int x = std::max(left - 1, 0); x < std::min(left + 2, score.width); ++x) {
        const Candidate one = said_by(y, x);
        const double weight = std::exp(std::min(one.score - mean.score, 0.0) / 2);
        mean.x += weight * one.x, mean.y += weight * one.y, mean.radius += weight * one.radius,
            total += weight;
      }
    }
    found.push_back({mean.x / total, mean.y / total, mean.radius / total, mean.score});
  }
  return found;
}

std::optional<std::tuple<Ellipse, Ellipse, Eyelids>> fit_outlines(EyeMaps maps, int rays) {
  constexpr double kLidReach = 1.1, kLidTolerance = 1.5;  // in iris radii, and in cells
  const auto plane = [&](int i) {
    return View<const float>{maps.row(i, 0), maps.height, maps.width, maps.width};
  };
  const auto pupil = fit_ellipse(trace_outline(plane(EyeMaps::kPupil), rays));
  const auto iris = fit_ellipse(trace_outline(plane(EyeMaps::kLimbus), rays));
  if (!pupil || !iris) return std::nullopt;
  const double radius = std::max(iris->rx, iris->ry);
  const auto lid = [&](bool upper) {
    return fit_lid(trace_lid(plane(EyeMaps::kOpening), iris->x, kLidReach * radius, upper), kLidTolerance,
                   upper);
  };
  const auto upper = lid(true), lower = lid(false);
  if (!upper || !lower) return std::nullopt;
  return std::tuple(*pupil, *iris, Eyelids{*upper, *lower});
}

}  // namespace irisfast
