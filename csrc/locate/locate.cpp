#include "locate/locate.hpp"

#include <algorithm>
#include <cmath>

#include "imgproc/resample.hpp"
#include "imgproc/tones.hpp"
#include "locate/pyramid.hpp"
#include "locate/ring.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kSmallestSide = 8;

// The two outlines' scores, less what is unusual about their layout.
double layout_score(const ScoredOutline& inner, const ScoredOutline& outer) {
  const Ellipse &pupil = inner.ellipse, &limbus = outer.ellipse;
  // Costs for each squared unit: of the dilation's logarithm, and of the centres' distance in radii.
  constexpr double kOddDilation = 0.3, kOffCentre = 2.7;
  constexpr double kLarger = 0.18, kLarge = 30.0;  // small discs arise by chance far more often
  const double dilation = std::log(pupil.ry / limbus.ry / kUsualDilation);
  const double dx = (pupil.x - limbus.x) / limbus.ry, dy = (pupil.y - limbus.y) / limbus.ry;
  return inner.score + outer.score - kOddDilation * dilation * dilation - kOffCentre * (dx * dx + dy * dy) +
         kLarger * std::log(std::min(std::sqrt(limbus.rx * limbus.ry), kLarge));
}

ScoredOutline circle(const Disc& disc) { return {{disc.x, disc.y, disc.radius, disc.radius, 0}, disc.score}; }

struct Pair {
  Disc pupil, limbus;
  double score;
};

// The best discs of each kind, each with the best partner of every likely radius.
std::vector<Pair> propose_pairs(const DiscPyramid& pyramid) {
  constexpr std::size_t kSeeds = 8;
  constexpr double kOffCentre = 0.22;  // of the limbus's radius
  const std::vector<double>& radii = pyramid.radii();
  std::vector<std::pair<Disc, std::size_t>> pupils, limbi;
  for (std::size_t radius = 0; radius < radii.size(); ++radius) {
    const auto [pupil, limbus] = pyramid.best(radius);
    pupils.emplace_back(pupil, radius);
    if (radii[radius] > 2 * radii[0]) limbi.emplace_back(limbus, radius);
  }
  std::vector<Pair> pairs;
  for (const Boundary kind : {Boundary::pupil, Boundary::limbus}) {
    const bool is_pupil = kind == Boundary::pupil;
    auto& seeds = is_pupil ? pupils : limbi;
    std::ranges::stable_sort(seeds, std::greater(), [](const auto& seed) { return seed.first.score; });
    seeds.resize(std::min(seeds.size(), kSeeds));
    for (const auto& [shaded, seed_radius] : seeds) {
      // Scored again, because its shade only served to make it a seed.
      const Disc seed = *pyramid.best_near(seed_radius, kind, shaded, 0);
      for (std::size_t radius = 0; radius < radii.size(); ++radius) {
        const double dilation = is_pupil ? seed.radius / radii[radius] : radii[radius] / seed.radius;
        if (dilation < kLeastDilation || dilation > kMostDilation) continue;
        const auto partner = pyramid.best_near(radius, is_pupil ? Boundary::limbus : Boundary::pupil, seed,
                                               kOffCentre * std::max(seed.radius, radii[radius]));
        if (!partner) continue;
        const Disc &pupil = is_pupil ? seed : *partner, &limbus = is_pupil ? *partner : seed;
        pairs.push_back({pupil, limbus, layout_score(circle(pupil), circle(limbus))});
      }
    }
  }
  return pairs;
}

// Refines the outlines of the best pairs, and judges them again.
std::optional<RoughEye> choose(const DiscPyramid& pyramid, View<const uint8_t> even,
                               View<const uint8_t> glints, std::vector<Pair> pairs) {
  constexpr std::size_t kShortlist = 24, kFinalists = 10;  // pairs, and discs
  constexpr double kAlike = 0.1;                           // of the radius
  const auto keep_best = [&pairs](std::size_t count) {
    std::ranges::stable_sort(pairs, std::greater(), &Pair::score);
    pairs.resize(std::min(pairs.size(), count));
  };
  keep_best(kShortlist);
  for (Pair& pair : pairs)
    pair.score -= ring_oddness(even, glints, circle(pair.pupil).ellipse, circle(pair.limbus).ellipse);
  keep_best(kShortlist);

  // Refinement makes up for a small difference, so discs that are alike share one.
  struct Refined {
    Disc disc;
    Boundary kind;
    SqueezedOutlines outlines;
  };
  std::vector<Refined> refined;
  const auto refine = [&](const Disc& disc, Boundary kind) {
    for (std::size_t i = 0; i < refined.size(); ++i) {
      const Disc& other = refined[i].disc;
      const double apart =
          std::hypot(disc.x - other.x, disc.y - other.y) + std::abs(disc.radius - other.radius);
      if (refined[i].kind == kind && apart < kAlike * disc.radius) return i;
    }
    refined.push_back({disc, kind, pyramid.refine(disc, kind)});
    return refined.size() - 1;
  };
  std::optional<RoughEye> best;
  double best_score = -HUGE_VAL;
  for (const Pair& pair : pairs) {
    if (refined.size() >= kFinalists) break;
    const std::size_t inner = refine(pair.pupil, Boundary::pupil),
                      outer = refine(pair.limbus, Boundary::limbus);
    for (int s = 0; s < kSqueezeCount; ++s) {
      const ScoredOutline &pupil = refined[inner].outlines.at[s], &limbus = refined[outer].outlines.at[s];
      double score = layout_score(pupil, limbus);
      if (score <= best_score || pupil.ellipse.rx > kMostDilation * limbus.ellipse.rx) continue;
      score -= ring_oddness(even, glints, pupil.ellipse, limbus.ellipse);
      if (score > best_score) best = {pupil.ellipse, limbus.ellipse}, best_score = score;
    }
  }
  return best;
}

// Searches the rectangle of the image with this top left corner and size.
std::optional<RoughEye> search(View<const uint8_t> image, double left, double top, double width,
                               double height) {
  const double step = std::sqrt(width * height / kWholeArea);
  const int rows = static_cast<int>(height / step + 0.5), columns = static_cast<int>(width / step + 0.5);
  if (std::min(rows, columns) < kSmallestSide) return std::nullopt;
  const Window window{left + (width - step * (columns - 1)) / 2, top + (height - step * (rows - 1)) / 2,
                      step};
  const Plane<uint8_t> picture(rows, columns), even(rows, columns), glints(rows, columns);
  IRISFAST_DISPATCH(resample)(image, window, picture);
  if (!even_view(picture, kWholeGlintSide, even, glints)) return std::nullopt;

  const DiscPyramid pyramid(even);
  auto eye = choose(pyramid, even, glints, propose_pairs(pyramid));
  if (!eye) return std::nullopt;
  eye->pupil = window.to_input(eye->pupil), eye->iris = window.to_input(eye->iris);
  return eye;
}

}  // namespace

std::optional<RoughEye> locate_eye(View<const uint8_t> image) {
  // An iris whose radius is under this share of the frame's side is searched for again, closer up.
  constexpr double kSmall = 0.1, kCloser = 3.5;
  const double width = image.width, height = image.height, side = std::sqrt(width * height);
  const auto eye = search(image, -0.5, -0.5, width, height);
  if (!eye || eye->iris.rx >= kSmall * side) return eye;
  const double reach = kCloser * std::max(eye->iris.rx, kSmall * side / 2);
  const double left = std::max(eye->iris.x - reach, -0.5), top = std::max(eye->iris.y - reach, -0.5);
  const auto closer = search(image, left, top, std::min(eye->iris.x + reach, width - 0.5) - left,
                             std::min(eye->iris.y + reach, height - 0.5) - top);
  return closer ? closer : eye;
}

}  // namespace irisfast
