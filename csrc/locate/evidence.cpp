#include "locate/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/bilinear.hpp"
#include "imgproc/resample.hpp"
#include "locate/thin_edge.hpp"

namespace irisfast {
namespace {

constexpr int kRadius = 25, kSide = 68;  // of the iris and of the picture in which it is judged
constexpr int kRays = 32;
constexpr double kLeastContrast = 4;

float quantile(std::vector<float>& values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * (values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// A small, smooth picture of the iris.
class Sketch {
 public:
  Sketch(View<const std::uint8_t> image, const Ellipse& iris) : pixels_(kSide, kSide) {
    const double step = std::max({iris.rx, iris.ry, 1.0}) / kRadius, reach = step * (kSide - 1) / 2;
    window_ = {iris.x - reach, iris.y - reach, step};
    IRISFAST_DISPATCH(resample_finely)(image, window_, pixels_);
  }

  Point place(Point in_image) const {
    return {(in_image.x - window_.x) / window_.step, (in_image.y - window_.y) / window_.step};
  }
  float grey(double x, double y) const { return bilinear(View<const std::uint16_t>(pixels_), x, y) / 256; }

  // Of the edge at a place, across `ray`, whose length is half the edge's width.
  float edge(Point at, Point ray, float half) const {
    const auto along = [&](double times) { return grey(at.x + times * ray.x, at.y + times * ray.y); };
    const float inside = along(-1), outside = along(1);
    const float across = std::abs(grey(at.x - ray.y, at.y + ray.x) - grey(at.x + ray.y, at.y - ray.x));
    return thin_edge(outside - inside, across, std::max(along(3) - outside, inside - along(-3)), half);
  }

 private:
  Plane<std::uint16_t> pixels_;
  Window window_;
};

// The mean distance of a ring's greys from their mean and first harmonic.
double unexplained(const std::vector<float>& ring, const std::vector<Point>& rays) {
  double mean = 0, x = 0, y = 0, sum = 0;
  for (int i = 0; i < kRays; ++i)
    mean += ring[i] / kRays, x += 2 * ring[i] * rays[i].x / kRays, y += 2 * ring[i] * rays[i].y / kRays;
  for (int i = 0; i < kRays; ++i) sum += std::abs(ring[i] - mean - x * rays[i].x - y * rays[i].y);
  return sum / kRays;
}

}  // namespace

EyeEvidence weigh_evidence(View<const std::uint8_t> image, const Ellipse& pupil, const Ellipse& iris) {
  // Half widths of the edges in pixels, and the rises at which they count half.
  constexpr double kPupilWidth = 1.25, kLimbusWidth = 1.75, kPupilHalf = 0.03, kLimbusHalf = 0.015;
  constexpr double kTop = -0.3, kBeyond = 0.25 * kRadius;
  constexpr double kSideTop = -0.35, kSideBottom = 0.7;  // sines, between which each side has these rays:
  constexpr int kSideRays = 6;
  const Sketch sketch(image, iris);
  EyeEvidence found{};

  std::vector<float> greys, steps;
  for (double y = 0.5; y < kSide - 3; y += 3) {
    for (double x = 0.5; x < kSide - 3; x += 3) {
      const float grey = greys.emplace_back(sketch.grey(x, y));
      steps.push_back(std::abs(sketch.grey(x + 2, y) - grey) + std::abs(sketch.grey(x, y + 2) - grey));
    }
  }
  const double black = quantile(greys, 0.01), contrast = quantile(greys, 0.95) - black + kLeastContrast;
  found.contrast = contrast;
  found.clutter = quantile(steps, 0.5) / contrast;

  std::vector<Point> rays;
  std::vector<float> rings[3], beyond, lower_iris;
  int lower_rays = 0;
  for (int i = 0; i < kRays; ++i) {
    const double direction = 2 * kPi * (i + 0.5) / kRays;
    const Point ray = rays.emplace_back(Point{std::cos(direction), std::sin(direction)});
    const Point inner = sketch.place(pupil.point(direction)), outer = sketch.place(iris.point(direction));
    const float edge =
        sketch.edge(outer, {kLimbusWidth * ray.x, kLimbusWidth * ray.y}, kLimbusHalf * contrast);
    found.limbus_edge += edge / kRays;
    if (ray.y > 0) found.lower_edge += edge / (kRays / 2);
    if (ray.y > kSideTop && ray.y < kSideBottom)
      (ray.x < 0 ? found.left_edge : found.right_edge) += edge / kSideRays;
    beyond.push_back(sketch.grey(outer.x + kBeyond * ray.x, outer.y + kBeyond * ray.y));
    for (int ring = 0; ring < 3; ++ring) {
      const double way = (ring + 1) / 4.0;
      rings[ring].push_back(sketch.grey(std::lerp(inner.x, outer.x, way), std::lerp(inner.y, outer.y, way)));
      if (ray.y > kTop) lower_iris.push_back(rings[ring].back());
    }
    if (ray.y <= kTop) continue;
    found.pupil_edge += sketch.edge(inner, {kPupilWidth * ray.x, kPupilWidth * ray.y}, kPupilHalf * contrast);
    ++lower_rays;
  }
  found.pupil_edge /= lower_rays;
  found.iris_shade = (quantile(lower_iris, 0.5) - black) / contrast;
  found.surround = unexplained(beyond, rays) / contrast;
  for (std::vector<float>& ring : rings) {
    const float middle = quantile(ring, 0.5);
    for (const float grey : ring) found.pattern += std::abs(grey - middle) / (3 * kRays * contrast);
  }
  return found;
}

}  // namespace irisfast
