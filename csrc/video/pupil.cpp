#include "video/pupil.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "geometry/fit.hpp"
#include "imgproc/resample.hpp"

namespace irisfast {
namespace {

// A larger pupil is scaled down to this radius, so that every pixel on its edge counts against noise.
constexpr double kWorkingRadius = 20;
// How far an edge may lie from the ellipse: real pupils are not quite elliptical.
constexpr double kTolerance = 0.07, kLeastTolerance = 0.5;  // in radii; in pixels

double mean_radius(const Ellipse& e) { return (e.rx + e.ry) / 2; }

// Of the samples along a ray: one working pixel, since a finer filter only lets in more noise. A small
// pupil needs closer ones, for its edge to be filtered apart from the opposite edge and the limbus.
double spacing_for(const Ellipse& e) {
  constexpr double kFewestPerRadius = 15, kFinest = 0.4;
  const double radius = mean_radius(e);
  return std::max(radius / kWorkingRadius, std::clamp(radius / kFewestPerRadius, kFinest, 1.0));
}

RimRays rays_across(const Ellipse& e) {
  static const auto circle = [] {
    std::array<Point, kRimRays> points;
    for (int r = 0; r < kRimRays; ++r) points[r] = Ellipse{0, 0, 1, 1, 0}.point(2 * kPi * r / kRimRays);
    return points;
  }();
  // The ellipse as a stretch of the unit circle, with no turn: a round pupil's angle is mere noise.
  const double mean = mean_radius(e), stretch = (e.rx - e.ry) / 2, share = spacing_for(e) / mean;
  const double p = stretch * std::cos(2 * e.angle), q = stretch * std::sin(2 * e.angle);
  RimRays rays;
  for (int r = 0; r < kRimRays; ++r) {
    const double x = (mean + p) * circle[r].x + q * circle[r].y,
                 y = q * circle[r].x + (mean - p) * circle[r].y;
    rays.x[r] = e.x + x, rays.y[r] = e.y + y, rays.dx[r] = share * x, rays.dy[r] = share * y;
  }
  return rays;
}

void find_edges(View<const std::uint8_t> image, const Ellipse& guess, RimKind kind, RimEdges& edges) {
  const double step = mean_radius(guess) / kWorkingRadius;
  if (step <= 1) return IRISFAST_DISPATCH(find_rim)(image, rays_across(guess), kind, edges);
  constexpr double kFarthestSample = 1.9;  // in radii
  const int middle = static_cast<int>(kFarthestSample * std::max(guess.rx, guess.ry) / step);
  const Plane<std::uint8_t> close(2 * middle + 1, 2 * middle + 1);
  IRISFAST_DISPATCH(resample)(image, {guess.x - middle * step, guess.y - middle * step, step}, close);
  const Ellipse scaled{1.0 * middle, 1.0 * middle, guess.rx / step, guess.ry / step, guess.angle};
  IRISFAST_DISPATCH(find_rim)(close, rays_across(scaled), kind, edges);
}

// 0 at `none`, 1 at `full`, and level beyond. With a sudden cut, noise would shake the fit.
double ramp(double value, double none, double full) {
  return std::clamp((value - none) / (full - none), 0.0, 1.0);
}

std::optional<MeasuredPupil> measure_once(View<const std::uint8_t> image, const Ellipse& guess,
                                          const Ellipse& shape, const Eyelids& lids, RimKind kind) {
  RimEdges edges;
  find_edges(image, guess, kind, edges);
  const RimRays rays = rays_across(guess);
  const double tolerance = std::max(kTolerance * mean_radius(guess), kLeastTolerance);
  const double lid_margin = 1.5 * tolerance;

  std::array<Sample, kRimRays> points;
  float rises[kRimRays];
  int found = 0;
  for (int r = 0; r < kRimRays; ++r) {
    const double x = rays.x[r] + edges.offset[r] * rays.dx[r], y = rays.y[r] + edges.offset[r] * rays.dy[r];
    const double room = std::min(
        {y - lids.upper.at(x), lids.lower.at(x) - y, x, y, image.width - 1 - x, image.height - 1 - y});
    points[r] = {x, y, edges.rise[r] > 0 ? ramp(room, 0, lid_margin) : 0};
    rises[r] = points[r].weight > 0 ? edges.rise[r] : 0;
    found += points[r].weight > 0;
  }
  if (found < kRimRays / 4) return std::nullopt;

  // An edge much weaker than the rest is noise or a lash; a much stronger one is a glint or a lid.
  const double contrast = quantile_of_rays(rises, 1 - 0.5 * found / kRimRays);
  constexpr double kAboveClutter = 2.5;
  if (contrast < kAboveClutter * edges.clutter) return std::nullopt;
  double usable = 0;
  for (int r = 0; r < kRimRays; ++r) {
    const double rise = edges.rise[r] / contrast;
    usable += points[r].weight *= ramp(rise, 0.3, 0.6) * ramp(rise, 2.2, 1.6);
  }
  // An arc leaves the proportions open. A whole outline needs no help, and so has no lag.
  constexpr double kArcStiffness = 0.2;
  const double stiffness = kArcStiffness * ramp(usable / kRimRays, 0.9, 0.5);
  // The fit is more lenient than the count below, or it would flip between two readings of a ragged edge.
  constexpr double kLenience = 1.7;
  const auto fitted = fit_ellipse_robust(points, kLenience * tolerance, stiffness, shape);
  if (!fitted) return std::nullopt;

  const double cos = std::cos(fitted->angle), sin = std::sin(fitted->angle), radius = mean_radius(*fitted);
  double shown = 0;
  for (const Sample& s : points) {
    const double dx = s.x - fitted->x, dy = s.y - fitted->y;
    const double u = (dx * cos + dy * sin) / fitted->rx, v = (dy * cos - dx * sin) / fitted->ry;
    shown += s.weight * ramp(radius * std::abs(std::sqrt(u * u + v * v) - 1), tolerance, tolerance / 2);
  }
  return MeasuredPupil{*fitted, shown / kRimRays, contrast};
}

bool is_plausible(const Ellipse& e) {
  constexpr double kFlattest = 4, kSmallest = 1;
  const auto [minor, major] = std::minmax(e.rx, e.ry);
  return minor >= kSmallest && major <= kFlattest * minor;
}

}  // namespace

float quantile_of_rays(float* values, double share) {
  float* const chosen = values + std::min(static_cast<int>(share * kRimRays), kRimRays - 1);
  std::nth_element(values, chosen, values + kRimRays);
  return *chosen;
}

std::optional<MeasuredPupil> measure_pupil(View<const std::uint8_t> image, const Ellipse& guess,
                                           const Ellipse& shape, const Eyelids& lids, RimKind kind) {
  if (image.width < 2 || !is_plausible(guess) || mean_radius(guess) > std::max(image.width, image.height)) {
    return std::nullopt;
  }
  // Rays that were laid out for another outline cross this one askew, so measure again until it stays put.
  constexpr int kMostPasses = 4;
  constexpr double kStrayed = 1.0;  // in radii of the guess
  Ellipse expected = guess;
  for (int pass = 1;; ++pass) {
    const auto measured = measure_once(image, expected, shape, lids, kind);
    if (!measured || !is_plausible(measured->ellipse)) return std::nullopt;
    const Ellipse& e = measured->ellipse;
    const auto distance_to = [&](const Ellipse& other) {
      return std::hypot(e.x - other.x, e.y - other.y) + std::abs(mean_radius(e) - mean_radius(other));
    };
    if (distance_to(guess) > kStrayed * mean_radius(guess)) return std::nullopt;
    if (distance_to(expected) < 0.7 * spacing_for(e) || pass == kMostPasses) return measured;
    expected = e;
  }
}

}  // namespace irisfast
