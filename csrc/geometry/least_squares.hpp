// What the curve fits share: small linear systems and the search for the points that agree.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "geometry/fit.hpp"

namespace irisfast {

template <std::size_t N>
using Vector = std::array<double, N>;
template <std::size_t N>
using Matrix = std::array<Vector<N>, N>;

// Solves a x = b for a symmetric positive definite a. Nothing if a is singular.
template <std::size_t N>
std::optional<Vector<N>> solve(Matrix<N> a, Vector<N> b) {
  constexpr double kSingular = 1e-12;
  double trace = 0;
  for (std::size_t i = 0; i < N; ++i) trace += a[i][i];
  for (std::size_t i = 0; i < N; ++i) {
    if (!(a[i][i] > kSingular * trace)) return std::nullopt;
    a[i][i] = 1 / a[i][i];
    for (std::size_t j = i + 1; j < N; ++j) {
      const double factor = a[i][j] * a[i][i];
      for (std::size_t k = j; k < N; ++k) a[j][k] -= factor * a[i][k];
      b[j] -= factor * b[i];
    }
  }
  for (std::size_t i = N; i-- > 0;) {
    for (std::size_t k = i + 1; k < N; ++k) b[i] -= a[i][k] * b[k];
    b[i] *= a[i][i];
  }
  return b;
}

// The normal equations of a weighted linear regression.
template <std::size_t N>
struct Regression {
  Matrix<N> lhs{};
  Vector<N> rhs{};
  double weight = 0;

  void add(const Vector<N>& terms, double target, double w) {
    for (std::size_t i = 0; i < N; ++i) {
      for (std::size_t j = 0; j < N; ++j) lhs[i][j] += w * terms[i] * terms[j];
      rhs[i] += w * terms[i] * target;
    }
    weight += w;
  }

  // Pulls one coefficient towards `value`, as hard as `share` of the observations would.
  void pull(std::size_t coefficient, double value, double share) {
    lhs[coefficient][coefficient] += share * weight;
    rhs[coefficient] += share * weight * value;
  }

  std::optional<Vector<N>> solution() const { return solve(lhs, rhs); }
};

// The samples of positive weight, moved to mean 0 and mean square radius 1; weights sum to 1.
struct Cloud {
  std::vector<Sample> samples;
  Point centre{};
  double scale = 0;

  explicit Cloud(std::span<const Sample> all) : samples(all.begin(), all.end()) {
    std::erase_if(samples, [](const Sample& s) { return !(s.weight > 0); });
    // The sums are locals, which the compiler can keep in registers.
    double total = 0, x = 0, y = 0, spread = 0;
    for (const Sample& s : samples) total += s.weight, x += s.weight * s.x, y += s.weight * s.y;
    x /= total, y /= total;
    for (const Sample& s : samples) spread += s.weight * ((s.x - x) * (s.x - x) + (s.y - y) * (s.y - y));
    centre = {x, y}, scale = std::sqrt(spread / total);
    const double per_scale = 1 / scale, per_total = 1 / total;
    if (!(scale > 0 && std::isfinite(scale + per_total))) samples.clear();
    for (Sample& s : samples) s = {(s.x - x) * per_scale, (s.y - y) * per_scale, s.weight * per_total};
  }
};

// Fits a curve to the samples that lie within `tolerance` of it: the best of many fits to
// `draw` samples each, polished by Tukey's reweighting. The draws are the same on every call.
//   fit(samples) -> optional<Curve>;  squared_distance(curve, sample) -> double
template <class Fit, class Distance>
auto fit_consensus(std::span<const Sample> samples, std::size_t draw, double tolerance, Fit fit,
                   Distance squared_distance) -> decltype(fit(samples)) {
  constexpr int kDraws = 48, kReweightings = 5, kCleanDraws = 6;
  if (samples.size() < draw) return std::nullopt;
  const double per_squared_tolerance = 1 / (tolerance * tolerance);
  const auto closeness = [&](const auto& curve, const Sample& s) {
    const double room = 1 - squared_distance(curve, s) * per_squared_tolerance;
    return room > 0 ? room : 0.0;
  };
  const auto support = [&](const auto& curve) {
    double sum = 0;
    for (const Sample& s : samples) sum += s.weight * closeness(curve, s);
    return sum;
  };

  std::vector<double> cumulative(samples.size());
  double total = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) cumulative[i] = total += samples[i].weight;
  std::uint32_t state = 1;
  const auto pick = [&] {
    state = state * 1664525u + 1013904223u;  // the congruential generator of Numerical Recipes
    const auto at = std::lower_bound(cumulative.begin(), cumulative.end() - 1,
                                     total * std::ldexp(static_cast<double>(state), -32));
    const Sample& s = samples[static_cast<std::size_t>(at - cumulative.begin())];
    return Sample{s.x, s.y, 1};
  };

  auto best = fit(samples);
  double best_support = best ? support(*best) : 0;
  std::vector<Sample> chosen(draw);
  for (int round = 0; round < kDraws; ++round) {
    // Enough draws have held no stray point, going by the share that agrees.
    if (round * std::pow(best_support / total, static_cast<double>(draw)) > kCleanDraws) break;
    std::generate(chosen.begin(), chosen.end(), pick);
    const auto curve = fit(chosen);
    if (!curve) continue;
    if (const double found = support(*curve); found > best_support) {
      best = curve;
      best_support = found;
    }
  }
  for (int round = 0; best && round < kReweightings; ++round) {
    chosen.clear();
    for (const Sample& s : samples) {
      const double room = closeness(*best, s);
      if (room > 0) chosen.push_back({s.x, s.y, s.weight * room * room});
    }
    const auto curve = fit(chosen);
    if (!curve) break;
    best = curve;
  }
  return best;
}

}  // namespace irisfast
