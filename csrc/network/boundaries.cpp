#include "network/boundaries.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/bilinear.hpp"
#include "geometry/fit.hpp"
#include "imgproc/resample.hpp"
#include "labelling/rays.hpp"

namespace irisfast {
namespace {

// The direction that lies `turn` further round than `one`. Turning is far cheaper than a sine and a cosine.
Point turned(Point one, Point turn) {
  return {one.x * turn.x - one.y * turn.y, one.x * turn.y + one.y * turn.x};
}

Point direction(double angle) { return {std::cos(angle), std::sin(angle)}; }

// Points are weighted by how sharply the map falls there.
std::vector<Sample> trace_outline(View<const float> map, int rays) {
  // A pupil too faint to reach even odds still has a likeliest outline.
  constexpr float kLeastDepth = 1.5;
  constexpr int kStride = 5;  // cells, deep within the blob
  const auto [middle, level] = IRISFAST_DISPATCH(find_summit)(map, kLeastDepth);
  const auto is_on_map = [&](double x, double y) {
    return x >= 0 && y >= 0 && x < map.width - 1 && y < map.height - 1;
  };

  std::vector<Sample> samples;
  samples.reserve(rays);
  const Point turn = direction(2 * kPi / rays);
  Point along{1, 0};
  for (int ray = 0; ray < rays; ++ray, along = turned(along, turn)) {
    const double dx = along.x, dy = along.y;
    double x = middle.x, y = middle.y, before = 0;
    while (is_on_map(x + kStride * dx, y + kStride * dy) &&
           bilinear(map, x + kStride * dx, y + kStride * dy) > level) {
      x += kStride * dx, y += kStride * dy;
    }
    for (; is_on_map(x, y); x += dx, y += dy) {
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
std::vector<Sample> trace_lid(View<const float> opening, const std::vector<int>& peak_rows, double x,
                              double reach, bool upper) {
  std::vector<Sample> samples;
  const int direction = upper ? -1 : 1, last = upper ? 0 : opening.height - 1;
  for (int column = 0; column < opening.width; column += 2) {
    if (std::abs(column - x) > reach) continue;
    int y = peak_rows[column];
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

Box painted_box(EyeMaps maps, const Window& window, const Ellipse& iris, int height, int width) {
  const double reach = kLimbusSlack * std::max(iris.rx, iris.ry), step = window.step;
  const auto span = [&](double centre, double origin, int cells, int size) {
    const int first =
        static_cast<int>(std::clamp<double>(std::max(centre - reach, origin - step / 2) + 1, 0, size));
    const double last = std::min(centre + reach, origin + step * (cells - 0.5));
    return std::pair(first, static_cast<int>(std::clamp<double>(last + 1, first, size)) - first);
  };
  const auto [top, rows] = span(iris.y, window.y, maps.height, height);
  const auto [left, columns] = span(iris.x, window.x, maps.width, width);
  return {top, left, rows, columns};
}

std::vector<Candidate> find_candidates(const View<const float> (&cells)[kCellPlanes], int count,
                                       double least) {
  constexpr float kFarthest = 5;  // bounds each log radius and offset
  const View<const float> score = cells[kScore];
  const auto said_by = [&](int y, int x) {
    const auto read = [&](int plane) { return std::clamp(cells[plane](y, x), -kFarthest, kFarthest); };
    const double radius = std::exp(read(kLogRadius));
    return Candidate{x + radius * read(kOffsetX), y + radius * read(kOffsetY), radius, score(y, x)};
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
        if (score(y, x) >= least && (top < 0 || score(y, x) > score(top, left)) && !is_taken(y, x))
          top = y, left = x;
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
  constexpr double kLidReach = 1.1;                         // in iris radii
  constexpr double kLidTolerance = 1.5, kLeastPupil = 0.3;  // in cells
  const auto plane = [&](int i) {
    return View<const float>{maps.row(i, 0), maps.height, maps.width, maps.width};
  };
  const auto pupil = fit_ellipse(trace_outline(plane(EyeMaps::kPupil), rays));
  const auto iris = fit_ellipse(trace_outline(plane(EyeMaps::kLimbus), rays));
  if (!pupil || !iris) return std::nullopt;
  const double radius = std::max(iris->rx, iris->ry);
  const bool is_eye = radius < maps.width && std::min(pupil->rx, pupil->ry) > kLeastPupil &&
                      std::max(pupil->rx, pupil->ry) < radius &&
                      std::hypot(pupil->x - iris->x, pupil->y - iris->y) < radius;
  if (!is_eye) return std::nullopt;
  std::vector<int> peak_rows(maps.width);
  IRISFAST_DISPATCH(find_column_peaks)(plane(EyeMaps::kOpening), peak_rows.data());
  const auto lid = [&](bool upper) {
    const auto points = trace_lid(plane(EyeMaps::kOpening), peak_rows, iris->x, kLidReach * radius, upper);
    const Lid clear_of_iris{iris->x, upper ? iris->y - radius : iris->y + radius, 0, 0};
    return fit_lid(points, kLidTolerance, upper).value_or(clear_of_iris);
  };
  return std::tuple(*pupil, *iris, Eyelids{lid(true), lid(false)});
}

Ellipse snap_pupil(View<const std::uint8_t> image, const Ellipse& pupil, const Ellipse& iris,
                   const Eyelids& lids, int rays) {
  // Lengths are in pixels of a close-up where the iris has this radius, so any size behaves alike.
  constexpr double kIrisRadius = 60;
  constexpr int kReach = 3, kEdgeWidth = 2;
  constexpr double kHalfWeightRise = 10;   // in grey levels
  constexpr double kNetworkWeight = 0.25;  // holds the outline where there is no edge to see
  const double step = std::max({iris.rx, iris.ry, pupil.rx, pupil.ry}) / kIrisRadius;
  const int middle = static_cast<int>(std::max(pupil.rx, pupil.ry) / step) + kReach + kEdgeWidth + 2;
  const Window window{pupil.x - middle * step, pupil.y - middle * step, step};
  const Plane<std::uint8_t> close(2 * middle + 1, 2 * middle + 1);
  IRISFAST_DISPATCH(resample)(image, window, close);

  std::vector<Sample> drawn, exposed;
  drawn.reserve(rays), exposed.reserve(2 * rays);
  const Point turn = direction(2 * kPi / rays), to_axes = direction(-pupil.angle);
  Point along{1, 0};
  for (int ray = 0; ray < rays; ++ray, along = turned(along, turn)) {
    const Point own = turned(along, to_axes);
    const double u = own.x / pupil.rx, v = own.y / pupil.ry, reach = 1 / std::sqrt(u * u + v * v);
    const double x = pupil.x + reach * along.x, y = pupil.y + reach * along.y;
    drawn.push_back({(x - window.x) / step, (y - window.y) / step, kNetworkWeight});
    if (y - lids.upper.at(x) > kReach * step && lids.lower.at(x) - y > kReach * step) {
      exposed.push_back({drawn.back().x, drawn.back().y, 1});
    }
  }
  auto points = snap_to_edges(close, std::move(exposed), {1.0 * middle, 1.0 * middle}, kReach, kEdgeWidth,
                              kHalfWeightRise);
  points.insert(points.end(), drawn.begin(), drawn.end());
  const auto e = fit_ellipse(points);
  return e ? window.to_input(*e) : pupil;
}

}  // namespace irisfast
