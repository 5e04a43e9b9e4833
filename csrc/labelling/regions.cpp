#include "labelling/regions.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/labels.hpp"

namespace irisfast {
namespace {

struct Run {
  int y, begin, end;
  int region;  // the index of the region's first run
};

template <class Belongs>
std::vector<Run> find_runs(View<const std::uint8_t> image, Belongs belongs) {
  std::vector<Run> runs;
  const auto root = [&runs](int i) {
    while (runs[i].region != i) i = runs[i].region = runs[runs[i].region].region;
    return i;
  };
  int above = 0;
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t *row = image.row(y), *end = row + image.width;
    const int first = static_cast<int>(runs.size());
    for (const std::uint8_t* at = row; (at = std::find_if(at, end, belongs)) != end;) {
      const int begin = static_cast<int>(at - row), index = static_cast<int>(runs.size());
      at = std::find_if_not(at, end, belongs);
      runs.push_back({y, begin, static_cast<int>(at - row), index});
      while (above < first && runs[above].end <= begin) ++above;
      for (int i = above; i < first && runs[i].begin < runs[index].end; ++i) {
        const int a = root(i), b = root(index);
        runs[std::max(a, b)].region = std::min(a, b);
      }
    }
    above = first;
  }
  for (Run& run : runs) run.region = runs[run.region].region;
  return runs;
}

struct Moments {
  double area, x, y, xx, xy, yy;

  // Pixels count as unit squares.
  void add(const Run& run) {
    const double length = run.end - run.begin, middle = (run.begin + run.end - 1) / 2.0, row = run.y;
    area += length, x += length * middle, y += length * row, xy += length * middle * row;
    xx += length * (middle * middle + length * length / 12), yy += length * (row * row + 1.0 / 12);
  }

  // With rx the longer radius.
  Ellipse ellipse() const {
    const double cx = x / area, cy = y / area;
    const double a = xx / area - cx * cx, b = xy / area - cx * cy, c = yy / area - cy * cy;
    const double gap = std::hypot(a - c, 2 * b);
    return {cx, cy, std::sqrt(2 * (a + c + gap)), std::sqrt(2 * (a + c - gap)), std::atan2(2 * b, a - c) / 2};
  }
};

}  // namespace

std::optional<Ellipse> choose_pupil(View<const std::uint8_t> labels, double max_eccentricity) {
  const auto runs = find_runs(labels, [](std::uint8_t label) { return label == kPupil; });
  std::vector<Moments> regions(runs.size());
  for (const Run& run : runs) regions[run.region].add(run);
  std::optional<Ellipse> best;
  double best_area = 0;
  for (const Moments& region : regions) {
    if (region.area <= best_area) continue;
    const Ellipse e = region.ellipse();
    if (1 - e.ry * e.ry / (e.rx * e.rx) <= max_eccentricity * max_eccentricity)
      best = e, best_area = region.area;
  }
  return best;
}

void keep_rooted(View<const std::uint8_t> mask, const Eyelids& eyelids, double reach,
                 View<std::uint8_t> kept) {
  const auto runs = find_runs(mask, [](std::uint8_t value) { return value != 0; });
  std::vector<bool> rooted(runs.size());
  for (const Run& run : runs) {
    for (int x = run.begin; x < run.end && !rooted[run.region]; ++x) {
      rooted[run.region] = run.y <= eyelids.upper.at(x) + reach || run.y >= eyelids.lower.at(x) - reach;
    }
  }
  for (int y = 0; y < kept.height; ++y) std::fill_n(kept.row(y), kept.width, 0);
  for (const Run& run : runs)
    std::fill(kept.row(run.y) + run.begin, kept.row(run.y) + run.end, rooted[run.region]);
}

}  // namespace irisfast
