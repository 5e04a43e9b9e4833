#include "quality/pupil_edge.hpp"

#include "geometry/ellipse_rows.hpp"
#include "imgproc/unwrap.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kSpokes = 32, kColumnsPerSpoke = 4, kAxes = 8;
constexpr int kRowsPerRadius = 80;
constexpr int kBand = 16, kThinnestBand = 4;  // rows on each side of the outline
constexpr int kSearch = 8;                    // rows that the edge may lie from the outline
constexpr int kHalfSpan = 2;                  // the rise is taken over twice this many rows
constexpr int kPlateau = 11;                  // rows past the edge in which the iris reaches its level
constexpr int kFaintestStep = 4 * kColumnsPerSpoke;
constexpr int kFewestOnAxis = 3;
constexpr double kMissing = __builtin_nan("");

struct Crossing {
  bool seen;
  double row;        // of the steepest place
  double steepness;  // the share of the whole step that is climbed there
};

// `greys` runs outwards along a spoke, and the outline lies before row `inside`.
Crossing find_crossing(const int* greys, int rows, int inside) {
  const auto rise = [&](int first) { return greys[first + 2 * kHalfSpan] - greys[first]; };
  const int begin = max(0, inside - kHalfSpan - kSearch);
  const int end = min(rows - 2 * kHalfSpan, inside - kHalfSpan + kSearch);
  int best = begin;
  for (int first = begin; first < end; ++first) best = rise(first) > rise(best) ? first : best;
  int dark = greys[best], light = greys[best + 2 * kHalfSpan];
  for (int row = 0; row < best; ++row) dark = min(dark, greys[row]);
  for (int row = best + 2 * kHalfSpan; row < min(rows, best + kHalfSpan + kPlateau + 1); ++row) {
    light = max(light, greys[row]);
  }
  if (rise(best) <= 0 || light - dark <= kFaintestStep) return {false, 0, 0};
  double offset = 0;
  if (best > begin && best + 1 < end) {
    const int before = rise(best - 1), after = rise(best + 1);
    offset = 0.5 * (after - before) / (2 * rise(best) - before - after);
  }
  return {true, best + kHalfSpan + offset, 1.0 * rise(best) / (light - dark)};
}

// The median over the spokes near an axis, on both sides of the pupil.
double steepness_along(const Crossing* crossings, int axis) {
  constexpr int kNear = 4;
  double sorted[2 * kNear];
  int count = 0;
  for (int i = 0; i < 2 * kNear; ++i) {
    const int spoke = axis * kSpokes / (2 * kAxes) + i % kNear + i / kNear * kSpokes / 2;
    const Crossing& crossing = crossings[spoke % kSpokes];
    if (!crossing.seen) continue;
    int place = count++;
    for (; place > 0 && sorted[place - 1] > crossing.steepness; --place) sorted[place] = sorted[place - 1];
    sorted[place] = crossing.steepness;
  }
  return count < kFewestOnAxis ? kMissing : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

// A step blurred by sigma climbs erf(h / (sigma sqrt 2)) of its height within h of its middle.
double blur_of(double steepness) {
  double low = 0.01, high = 2.5;
  for (int halving = 0; halving < 16; ++halving) {
    const double middle = (low + high) / 2;
    (__builtin_erf(middle) < steepness ? low : high) = middle;
  }
  return kHalfSpan / (kRowsPerRadius * __builtin_sqrt(2.0) * low);
}

// What is left of the radii without the constant term, which is the size, and the first, which is a shift.
double unevenness_of(const double* radii) {
  double mean = 0, squares = 0, cos = 0, sin = 0;
  for (int i = 0; i < kSpokes; ++i) {
    const double share = radii[i] / kSpokes, direction = 2 * kPi * i / kSpokes;
    mean += share, squares += share * radii[i];
    cos += share * __builtin_cos(direction), sin += share * __builtin_sin(direction);
  }
  return __builtin_sqrt(max(squares - mean * mean - 2 * (cos * cos + sin * sin), 0.0)) / mean;
}

}  // namespace

template <>
PupilEdge pupil_edge<kIsa>(View<const uint8_t> image, View<const uint8_t> labels, Ellipse pupil, Ellipse iris,
                           bool bright) {
  constexpr double kRoom = 0.8;  // of the pupil and of the ring, so that the band meets no other edge
  const double radius = __builtin_sqrt(iris.rx * iris.ry), pitch = radius / kRowsPerRadius;
  const int inside = clamped(kRoom * min(pupil.rx, pupil.ry) / pitch, 0, kBand);
  const int outside = clamped(kRoom * (radius - __builtin_sqrt(pupil.rx * pupil.ry)) / pitch, 0, kBand);
  if (min(inside, outside) < kThinnestBand) return {kMissing, kMissing, kMissing};

  const auto grown = [&](int rows) {
    return Ellipse{pupil.x, pupil.y, pupil.rx + rows * pitch, pupil.ry + rows * pitch, pupil.angle};
  };
  const int rows = inside + outside;
  const Plane<uint8_t> sheet(rows, kSpokes * kColumnsPerSpoke), valid(rows, kSpokes * kColumnsPerSpoke);
  rubber_sheet<kIsa>(image, labels, grown(-inside), grown(outside), {}, sheet, valid);

  Crossing crossings[kSpokes];
  double radii[kSpokes];
  int seen = 0;
  for (int spoke = 0; spoke < kSpokes; ++spoke) {
    // An edge counts where most of what lies beyond it is iris, and not a lid or a glint.
    int greys[2 * kBand] = {}, clear = 0, beyond = 0;
    for (int row = 0; row < rows; ++row) {
      const bool is_beyond = row >= inside + outside / 4 && row < inside + 3 * outside / 4;
      for (int column = spoke * kColumnsPerSpoke; column < (spoke + 1) * kColumnsPerSpoke; ++column) {
        greys[row] += bright ? -sheet(row, column) : sheet(row, column);
        beyond += is_beyond, clear += is_beyond && valid(row, column);
      }
    }
    const Crossing& crossing = crossings[spoke] =
        4 * clear >= 3 * beyond ? find_crossing(greys, rows, inside) : Crossing{};
    const double direction = 2 * kPi * (spoke + 0.5 - 0.5 / kColumnsPerSpoke) / kSpokes;
    radii[spoke] = pupil.radius(direction) + (crossing.seen ? crossing.row + 0.5 - inside : 0) * pitch;
    seen += crossing.seen;
  }

  double steepest = 0, gentlest = 1;
  for (int axis = 0; axis < kAxes; ++axis) {
    const double steepness = steepness_along(crossings, axis);
    steepest = max(steepness, steepest), gentlest = min(steepness, gentlest);  // both skip NaN
  }
  if (steepest == 0) return {kMissing, kMissing, kMissing};
  return {blur_of(steepest), blur_of(gentlest), 4 * seen < kSpokes ? kMissing : unevenness_of(radii)};
}

}  // namespace irisfast
