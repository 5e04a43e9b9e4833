#include "locate/locate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "imgproc/morphology.hpp"
#include "imgproc/resample.hpp"
#include "locate/outline.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kSmallestSide = 8;

struct Range {
  int black, white;
};

// White is the 98th percentile.
Range grey_range(View<const uint8_t> image) {
  std::array<int, 256> counts{};
  int total = 0;
  for (int y = 0; y < image.height; y += 2) {
    for (int x = 0; x < image.width; x += 2, ++total) ++counts[image(y, x)];
  }
  Range range{0, 255};
  while (counts[range.black] == 0) ++range.black;
  for (int above = counts[255]; above <= total / 50; above += counts[range.white]) --range.white;
  return range;
}

// The picture without its glints, on a curve that gives dark edges their due whatever the exposure.
std::optional<Plane<float>> toned(View<const uint8_t> picture) {
  constexpr int kHalo = 2;
  const int kGlintSide = 9;
  const double kGlintRise = 0.6, kWhiteGlintRise = 0.25;  // shares of the grey range
  const double kGamma = 0.75, kToe = 0.02, kBrightest = 1.5;
  const int height = picture.height, width = picture.width;
  const Plane<uint8_t> opened(height, width), bordered(height + 2 * kHalo, width + 2 * kHalo, 0);
  IRISFAST_DISPATCH(morphology)(Morphology::open, picture, Footprint::rectangle(kGlintSide, kGlintSide),
                                opened);
  const auto [black, white] = grey_range(opened);
  if (white == black) return std::nullopt;

  const View<uint8_t> glints = bordered.part(kHalo, kHalo, height, width);
  const auto rise = static_cast<uint8_t>(kGlintRise * (white - black));
  const auto white_rise = static_cast<uint8_t>(kWhiteGlintRise * (white - black));
  const auto bright = static_cast<uint8_t>(white);
  for (int y = 0; y < height; ++y) {
    const uint8_t *grey = picture.row(y), *floor = opened.row(y);
    uint8_t* glint = glints.row(y);
    for (int x = 0; x < width; ++x) {
      glint[x] = static_cast<uint8_t>(grey[x] - floor[x]) > (grey[x] >= bright ? white_rise : rise);
    }
  }
  std::array<float, 256> curve;
  for (int level = 0; level < 256; ++level) {
    const double share = static_cast<double>(level - black) / (white - black);
    curve[level] =
        std::pow(static_cast<float>(std::clamp(share + kToe, 0.0, kBrightest)), static_cast<float>(kGamma));
  }
  Plane<float> tone(height, width);
  const Buffer<uint8_t> in_column(width + 2 * kHalo, 0);
  for (int y = 0; y < height; ++y) {
    const uint8_t *grey = picture.row(y), *glint = glints.row(y) - kHalo;
    uint8_t* __restrict clean = opened.row(y), * __restrict column = in_column.data();
    for (int x = 0; x < width + 2 * kHalo; ++x) {
      uint8_t near = 0;
      for (int dy = -kHalo; dy <= kHalo; ++dy) near |= glint[dy * glints.stride + x];
      column[x] = near;
    }
    for (int x = 0; x < width; ++x) {
      uint8_t near = 0;
      for (int dx = 0; dx <= 2 * kHalo; ++dx) near |= column[x + dx];
      const uint8_t own = grey[x], floor = clean[x];
      clean[x] = near ? floor : own;
    }
    for (int x = 0; x < width; ++x) tone(y, x) = curve[clean[x]];
  }
  return tone;
}

// Unit vectors over the lower half and the sides, which lids and lashes seldom hide.
constexpr std::size_t kProbes = 9;
constexpr std::array<Point, kProbes> kProbe{{{0.98, -0.2},
                                             {0.99, 0.15},
                                             {0.88, 0.48},
                                             {0.62, 0.78},
                                             {0, 1},
                                             {-0.62, 0.78},
                                             {-0.88, 0.48},
                                             {-0.99, 0.15},
                                             {-0.98, -0.2}}};
using Tones = std::array<double, kProbes>;

double median(Tones tones) {
  std::ranges::nth_element(tones, tones.begin() + kProbes / 2);
  return tones[kProbes / 2];
}

// How unlike an iris the ring between two discs is. It tells a pupil in an iris from an iris in an
// eye socket, whose ring is part sclera and part skin.
double unevenness(const DiscPyramid& pyramid, const Ellipse& pupil, const Ellipse& limbus) {
  const double kRadial = 0.3, kAngular = 1.0, kLeastContrast = 0.05;
  const auto ring = [&](double across, double scale = 1) {
    const double x = std::lerp(pupil.x, limbus.x, across), y = std::lerp(pupil.y, limbus.y, across);
    const double rx = scale * std::lerp(pupil.rx, limbus.rx, across),
                 ry = scale * std::lerp(pupil.ry, limbus.ry, across);
    Tones tones;
    for (std::size_t i = 0; i < kProbes; ++i)
      tones[i] = pyramid.tone(x + rx * kProbe[i].x, y + ry * kProbe[i].y);
    return tones;
  };
  const Tones inner = ring(0.25), middle = ring(0.5), outer = ring(0.75);
  const double level = median(middle), black = median(ring(0, 0.5));
  const double contrast = std::max(median(ring(1, 1.2)) - black, 0.0) + kLeastContrast;
  // A ring no brighter than its middle is more likely a pupil with reflections in it.
  const double kFaint = 0.05, kClear = 0.2;
  const double faintness = std::clamp(1 - (std::min(level, median(outer)) - black) / kClear, 0.0, 1.0);
  double sum = 0;
  for (std::size_t i = 0; i < kProbes; ++i) {
    sum += kRadial * std::abs(outer[i] - inner[i]) + kAngular * std::abs(middle[i] - level);
  }
  return sum / kProbes / contrast + kFaint * faintness;
}

// The two outlines' scores, less what is unusual about their layout.
double layout_score(const Outline& inner, const Outline& outer) {
  const Ellipse &pupil = inner.ellipse, &limbus = outer.ellipse;
  const double kLimbus = 1.0, kUsualDilation = 0.39, kOddDilation = 0.3, kOffCentre = 1.2;
  const double kLarger = 0.12;  // small discs arise by chance far more often
  const double dilation = std::log(pupil.ry / limbus.ry / kUsualDilation);
  const double dx = (pupil.x - limbus.x) / limbus.ry, dy = (pupil.y - limbus.y) / limbus.ry;
  return inner.score + kLimbus * outer.score - kOddDilation * dilation * dilation -
         kOffCentre * (dx * dx + dy * dy) + kLarger * std::log(limbus.rx * limbus.ry) / 2;
}

Outline circle(const Disc& disc) { return {{disc.x, disc.y, disc.radius, disc.radius, 0}, disc.score}; }

struct Pair {
  Disc pupil, limbus;
  double score;
};

// The best discs of each kind, each with the best partner of every likely radius.
std::vector<Pair> propose_pairs(const DiscPyramid& pyramid) {
  const std::size_t kSeeds = 8;
  const double kNarrowest = 0.16, kWidest = 0.72, kOffCentre = 0.22;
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
        if (dilation < kNarrowest || dilation > kWidest) continue;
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
std::optional<RoughEye> choose(const DiscPyramid& pyramid, std::vector<Pair> pairs) {
  const std::size_t kShortlist = 24, kFinalists = 8;
  const double kSqueezeCost = 0.5;
  const auto keep_best = [&pairs](std::size_t count) {
    std::ranges::stable_sort(pairs, std::greater(), &Pair::score);
    pairs.resize(std::min(pairs.size(), count));
  };
  keep_best(kShortlist);
  for (Pair& pair : pairs)
    pair.score -= unevenness(pyramid, circle(pair.pupil).ellipse, circle(pair.limbus).ellipse);
  keep_best(kShortlist);

  // Refinement makes up for a small difference, so discs that are alike share one.
  struct Refined {
    Disc disc;
    Boundary kind;
    Outlines outlines;
  };
  std::vector<Refined> refined;
  const auto refine = [&](const Disc& disc, Boundary kind) {
    for (std::size_t i = 0; i < refined.size(); ++i) {
      const Disc& other = refined[i].disc;
      const double apart =
          std::hypot(disc.x - other.x, disc.y - other.y) + std::abs(disc.radius - other.radius);
      if (refined[i].kind == kind && apart < 0.1 * disc.radius) return i;
    }
    refined.push_back({disc, kind, refine_outline(pyramid, disc, kind)});
    return refined.size() - 1;
  };
  std::optional<RoughEye> best;
  for (const Pair& pair : pairs) {
    if (refined.size() >= kFinalists) break;
    const std::size_t inner = refine(pair.pupil, Boundary::pupil),
                      outer = refine(pair.limbus, Boundary::limbus);
    for (std::size_t s = 0; s < kSqueezes.size(); ++s) {
      const Outline &pupil = refined[inner].outlines[s], &limbus = refined[outer].outlines[s];
      if (pupil.ellipse.rx > 0.8 * limbus.ellipse.rx) continue;
      double score = layout_score(pupil, limbus) - kSqueezeCost * kSqueezes[s];
      if (best && score <= best->score) continue;
      score -= unevenness(pyramid, pupil.ellipse, limbus.ellipse);
      if (!best || score > best->score) best = {pupil.ellipse, limbus.ellipse, score};
    }
  }
  return best;
}

// Searches the rectangle of the image with this top left corner and size.
std::optional<RoughEye> search(View<const uint8_t> image, double left, double top, double width,
                               double height) {
  const double kPixels = 192.0 * 144;
  const double step = std::sqrt(width * height / kPixels);
  const int rows = static_cast<int>(height / step + 0.5), columns = static_cast<int>(width / step + 0.5);
  if (std::min(rows, columns) < kSmallestSide) return std::nullopt;
  const Window window{left + (width - step * (columns - 1)) / 2, top + (height - step * (rows - 1)) / 2,
                      step};
  const Plane<uint8_t> picture(rows, columns);
  IRISFAST_DISPATCH(resample)(image, window, picture);
  auto tone = toned(picture);
  if (!tone) return std::nullopt;

  const DiscPyramid pyramid(std::move(*tone));
  auto eye = choose(pyramid, propose_pairs(pyramid));
  if (!eye) return std::nullopt;
  for (Ellipse* e : {&eye->pupil, &eye->iris}) {
    *e = {window.x + e->x * step, window.y + e->y * step, e->rx * step, e->ry * step, 0};
  }
  return eye;
}

}  // namespace

std::optional<RoughEye> locate_eye(View<const uint8_t> image) {
  // An iris whose radius is under this share of the frame's side is searched for again, closer up.
  const double kSmall = 0.1, kCloser = 4.0;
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
