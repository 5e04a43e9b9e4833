#include "geometry/paint.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "core/labels.hpp"
#include "geometry/ellipse_rows.hpp"

namespace irisfast {
namespace {

// The index of the pixel nearest to `position`, or -1 outside.
int nearest(double position, int size) {
  const int index = clamped(std::floor(position + 0.5), -1, size);
  return index < size ? index : -1;
}

}  // namespace

void paint_labels(const Ellipse& pupil, const Ellipse& iris, const Eyelids& eyelids,
                  View<const std::uint8_t> occlusion, const Window& window, View<std::uint8_t> labels) {
  const int height = labels.height, width = labels.width;
  std::vector<int> first_open(width), last_open(width), source(width);
  for (int x = 0; x < width; ++x) {
    first_open[x] = clamped(std::floor(eyelids.upper.at(x)) + 1, 0, height);
    last_open[x] = clamped(std::ceil(eyelids.lower.at(x)) - 1, -1, height);
    source[x] = nearest((x - window.x) / window.step, occlusion.width);
  }
  const EllipseRows iris_rows(iris, 1, labels), pupil_rows(pupil, 1, labels);
  const int *first = first_open.data(), *last = last_open.data(), *column = source.data();
  for (int y = 0; y < height; ++y) {
    std::uint8_t* row = labels.row(y);
    std::memset(row, kBackground, width);
    const auto [begin, end] = iris_rows.columns(y);
    const auto [pupil_begin, pupil_end] = pupil_rows.columns(y);
    const int source_row = nearest((y - window.y) / window.step, occlusion.height);
    std::fill(row + begin, row + end, kIris);
    if (source_row >= 0) {
      const std::uint8_t* cover = occlusion.row(source_row);
      for (int x = begin; x < end; ++x) {
        if (column[x] >= 0) row[x] = std::max<std::uint8_t>(cover[column[x]], kIris);
      }
    }
    std::fill(row + pupil_begin, row + pupil_end, kPupil);
    const auto close_lids = [&](int from, int to) {
      for (int x = from; x < to; ++x) row[x] *= (y >= first[x]) & (y <= last[x]);
    };
    close_lids(begin, end);
    close_lids(pupil_begin, pupil_end);
  }
}

void mark_iris(View<const std::uint8_t> labels, bool with_cover, View<std::uint8_t> mask) {
  const std::uint8_t cover = with_cover;
  for (int y = 0; y < labels.height; ++y) {
    const std::uint8_t* __restrict from = labels.row(y);
    std::uint8_t* __restrict to = mask.row(y);
    for (int x = 0; x < labels.width; ++x) to[x] = (from[x] == kIris) | (cover & (from[x] >= kEyelash));
  }
}

}  // namespace irisfast
