#include "geometry/fit.hpp"

#include "geometry/least_squares.hpp"

namespace irisfast {
namespace {

// x² + y² + p (x² - y²) + 2 q x y + d x + e y + f = 0: an ellipse where p² + q² < 1.
struct Conic {
  double p, q, d, e, f;

  bool is_ellipse() const { return p * p + q * q < 1; }

  // Sampson's first-order estimate.
  double squared_distance(const Sample& s) const {
    const double u = (1 + p) * s.x + q * s.y, v = (1 - p) * s.y + q * s.x;
    const double value = (u + d) * s.x + (v + e) * s.y + f;
    const double gx = 2 * u + d, gy = 2 * v + e;
    return value * value / (gx * gx + gy * gy);
  }
};

// The conic as an ellipse in the coordinates that the cloud came from, with |angle| <= 45 degrees.
std::optional<Ellipse> to_ellipse(const Conic& c, const Cloud& cloud) {
  if (!c.is_ellipse()) return std::nullopt;
  const double determinant = 1 - c.p * c.p - c.q * c.q;
  const double x = (c.q * c.e - (1 - c.p) * c.d) / (2 * determinant);
  const double y = (c.q * c.d - (1 + c.p) * c.e) / (2 * determinant);
  const double level = -(c.f + (c.d * x + c.e * y) / 2);
  const double sign = c.p < 0 ? -1 : 1;
  const double stretch = sign * std::hypot(c.p, c.q);
  const Ellipse ellipse{cloud.centre.x + cloud.scale * x, cloud.centre.y + cloud.scale * y,
                        cloud.scale * std::sqrt(level / (1 + stretch)),
                        cloud.scale * std::sqrt(level / (1 - stretch)),
                        std::atan2(sign * c.q, std::abs(c.p)) / 2};
  if (!(level > 0 && std::isfinite(ellipse.x + ellipse.y + ellipse.rx + ellipse.ry))) {
    return std::nullopt;
  }
  return ellipse;
}

Vector<3> cross(const Vector<3>& a, const Vector<3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double dot(const Vector<3>& a, const Vector<3>& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// The eigenvector of the largest eigenvalue of a matrix whose eigenvalues are all real.
// Nothing if that eigenvalue is repeated.
std::optional<Vector<3>> leading_eigenvector(Matrix<3> m) {
  constexpr double kRepeated = 1e-24;
  const double mean = (m[0][0] + m[1][1] + m[2][2]) / 3;
  for (std::size_t i = 0; i < 3; ++i) m[i][i] -= mean;
  double squares = 0;
  for (std::size_t i = 0; i < 3; ++i) squares += dot(m[i], {m[0][i], m[1][i], m[2][i]});
  // Viète's trigonometric solution of the characteristic cubic.
  const double size = std::sqrt(squares / 6);
  const double cosine = dot(m[0], cross(m[1], m[2])) / (2 * size * size * size);
  const double largest = 2 * size * std::cos(std::acos(std::clamp(cosine, -1.0, 1.0)) / 3);
  for (std::size_t i = 0; i < 3; ++i) m[i][i] -= largest;
  Vector<3> best{};
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector<3> normal = cross(m[i], m[(i + 1) % 3]);
    if (dot(normal, normal) > dot(best, best)) best = normal;
  }
  return dot(best, best) > kRepeated ? std::optional(best) : std::nullopt;
}

constexpr std::size_t kEllipsePoints = 5, kLidPoints = 3;

}  // namespace

// In Halíř and Flusser's stable form: the linear terms are eliminated, leaving a 3x3 eigenproblem.
std::optional<Ellipse> fit_ellipse(std::span<const Sample> samples) {
  const Cloud cloud(samples);
  if (cloud.samples.size() < kEllipsePoints) return std::nullopt;
  // Every product that the fit needs is one of these 15 sums: m[p][q] is that of weight x^p y^q.
  Matrix<5> m{};
  for (const Sample& s : cloud.samples) {
    const Vector<5> powers{1, s.y, s.y * s.y, s.y * s.y * s.y, s.y * s.y * (s.y * s.y)};
    double term = s.weight;
#pragma GCC unroll 5
    for (std::size_t p = 0; p < 5; ++p, term *= s.x) {
      for (std::size_t q = 0; p + q < 5; ++q) m[p][q] += term * powers[q];
    }
  }
  // The sums of x^p y^q times each quadratic term: x² + y², x² - y² and 2 x y.
  const auto times = [&m](std::size_t p, std::size_t q) {
    return Vector<3>{m[p + 2][q] + m[p][q + 2], m[p + 2][q] - m[p][q + 2], 2 * m[p + 1][q + 1]};
  };
  const Matrix<3> among_linear{
      {{m[2][0], m[1][1], m[1][0]}, {m[1][1], m[0][2], m[0][1]}, {m[1][0], m[0][1], m[0][0]}}};
  Matrix<3> scatter, with_linear, eliminated;
  for (std::size_t i = 0; i < 3; ++i) {
    scatter[i] = {times(2, 0)[i] + times(0, 2)[i], times(2, 0)[i] - times(0, 2)[i], 2 * times(1, 1)[i]};
    with_linear[i] = {times(1, 0)[i], times(0, 1)[i], times(0, 0)[i]};
  }
  for (std::size_t i = 0; i < 3; ++i) {
    const auto solution = solve(among_linear, with_linear[i]);
    if (!solution) return std::nullopt;
    eliminated[i] = *solution;
    // In this basis Fitzgibbon's constraint 4ac - b² = 1 has the matrix diag(1, -1, -1).
    for (std::size_t j = 0; j < 3; ++j) {
      scatter[i][j] = (i == 0 ? 1 : -1) * (scatter[i][j] - dot(*solution, with_linear[j]));
    }
  }
  const auto found = leading_eigenvector(scatter);
  if (!found) return std::nullopt;
  const Vector<3> a{1, (*found)[1] / (*found)[0], (*found)[2] / (*found)[0]};
  const auto linear = [&](std::size_t j) {
    return -dot(a, {eliminated[0][j], eliminated[1][j], eliminated[2][j]});
  };
  return to_ellipse({a[1], a[2], linear(0), linear(1), linear(2)}, cloud);
}

std::optional<Ellipse> fit_ellipse_robust(std::span<const Sample> samples, double tolerance, double stiffness,
                                          const Ellipse& shape) {
  const Cloud cloud(samples);
  const double ratio = shape.ry / shape.rx;
  const double stretch = (ratio * ratio - 1) / (ratio * ratio + 1);
  const double p = stretch * std::cos(2 * shape.angle), q = stretch * std::sin(2 * shape.angle);
  const auto fit = [&](std::span<const Sample> chosen) -> std::optional<Conic> {
    Regression<5> regression;
    for (const Sample& s : chosen) {
      regression.add({s.x * s.x - s.y * s.y, 2 * s.x * s.y, s.x, s.y, 1}, -s.x * s.x - s.y * s.y, s.weight);
    }
    regression.pull(0, p, stiffness);
    regression.pull(1, q, stiffness);
    const auto c = regression.solution();
    if (!c) return std::nullopt;
    const Conic conic{(*c)[0], (*c)[1], (*c)[2], (*c)[3], (*c)[4]};
    return conic.is_ellipse() ? std::optional(conic) : std::nullopt;
  };
  const auto conic = fit_consensus(cloud.samples, kEllipsePoints, tolerance / cloud.scale, fit,
                                   [](const Conic& c, const Sample& s) { return c.squared_distance(s); });
  return conic ? to_ellipse(*conic, cloud) : std::nullopt;
}

std::optional<Lid> fit_lid(std::span<const Sample> samples, double tolerance, bool upper) {
  const Cloud cloud(samples);
  const auto fit = [upper](std::span<const Sample> chosen) {
    constexpr double kStraight = 1e6;
    Regression<3> regression;
    for (const Sample& s : chosen) regression.add({1, s.x, s.x * s.x}, s.y, s.weight);
    const auto free = regression.solution();
    // With y down, an upper lid has positive curvature.
    if (!free || ((*free)[2] >= 0) == upper) return free;
    regression.pull(2, 0, kStraight);
    auto line = regression.solution();
    if (line) (*line)[2] = 0;
    return line;
  };
  const auto squared_distance = [](const Vector<3>& c, const Sample& s) {
    const double gap = s.y - (c[0] + (c[1] + c[2] * s.x) * s.x);
    return gap * gap;
  };
  const auto c = fit_consensus(cloud.samples, kLidPoints, tolerance / cloud.scale, fit, squared_distance);
  if (!c) return std::nullopt;
  return Lid{cloud.centre.x, cloud.centre.y + cloud.scale * (*c)[0], (*c)[1], (*c)[2] / cloud.scale};
}

}  // namespace irisfast
