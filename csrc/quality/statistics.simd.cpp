#include "quality/statistics.hpp"

#include "core/labels.hpp"
#include "geometry/ellipse_rows.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint32_t;
using std::uint8_t;
using Image = View<const uint8_t>;

constexpr int kStep = kLanes<float>;
constexpr int kLevels = 256, kWhite = kLevels - 1;
constexpr int kLongestByteSum = kWhite * kLanes<uint8_t>;  // pixels that a vector of bytes can tally
constexpr int kGlintLevel = 250;                           // the pupil's label includes its glints
constexpr int kFewestPixels = 10;
constexpr double kMissing = __builtin_nan("");

// The regions whose greys are compared keep clear of the outlines: these are scales of the ellipses.
constexpr double kPupilTo = 0.8, kIrisTo = 0.9, kScleraFrom = 1.1, kScleraTo = 1.2;
// A large eye is measured on every n-th row, leaving no fewer than a 640x480 capture has.
constexpr double kRowsPerRadius = 100, kHistogramPixels = 640 * 480;

int rows_apart(const EllipseRows& disc, Image frame) {
  return clamped(min(disc.half_height(), 1.0 * frame.height) / kRowsPerRadius, 1, frame.height);
}

// A vector of pixels from (y, x), which may run on into the next row but not past the last.
i32v pixels_at(Image plane, int y, int x) {
  return load_first<i32v>(&plane(y, x), y + 1 < plane.height ? 2 * plane.width - x : plane.width - x);
}

// The grey level of the given rank, by bisection: eight vector passes cost less than one histogram.
int ranked(const uint8_t* greys, int count, int rank) {
  int level = 0;
  for (int bit = kLevels / 2; bit; bit /= 2) {
    const auto trial = static_cast<uint8_t>(level + bit);
    int below = 0;
    for (int first = 0; first < count; first += kLongestByteSum) {
      u8v tally{};
      for (int i = first; i < min(count, first + kLongestByteSum); i += kLanes<uint8_t>) {
        tally -= (u8v)(load<u8v>(greys + i) < trial);
      }
      for (int lane = 0; lane < kLanes<uint8_t>; ++lane) below += tally[lane];
    }
    if (below <= rank) level = trial;
  }
  return level;
}

// Calls visit(y, x, count) for each vector of pixels inside `outer` but not `inner` (if any).
template <class Visit>
void for_each_vector(Image image, const EllipseRows* inner, EllipseRows outer, Visit visit) {
  const Span rows = outer.rows();
  const int row_step = rows_apart(outer, image);
  for (int y = rows.begin; y < rows.end; y += row_step) {
    const Span all = outer.columns(y), hole = inner ? inner->columns(y) : Span{0, 0};
    const Span sides[] = {{all.begin, min(hole.begin, all.end)}, {max(hole.end, all.begin), all.end}};
    for (const Span side : sides) {
      for (int x = side.begin; x < side.end; x += kStep) visit(y, x, min(kStep, side.end - x));
    }
  }
}

// Of those pixels, the ones in whose lanes counts(y, x) is true.
template <class Counts>
double median_between(Image image, const EllipseRows* inner, EllipseRows outer, Counts counts) {
  const Span rows = outer.rows();
  // Pixels that do not count are stored as white, which leaves the ranks of the others alone.
  const Buffer<uint8_t> greys(((rows.end - rows.begin) / rows_apart(outer, image) + std::size_t{1}) *
                              image.width);
  int stored = 0;
  i32v counted{};
  for_each_vector(image, inner, outer, [&](int y, int x, int count) {
    const i32v wanted = counts(y, x) & (iota<i32v>() < count);
    store(&greys[stored], (pixels_at(image, y, x) | ~wanted) & kWhite);
    stored += count;
    counted -= wanted;
  });
  store(&greys[stored], splat<u8v>(kWhite));
  const int total = sum(counted);
  if (total < kFewestPixels) return kMissing;
  return (ranked(greys.data(), stored, (total - 1) / 2) + ranked(greys.data(), stored, total / 2)) / 2.0;
}

// The rows of the lids in each column of the image.
class Opening {
 public:
  Opening(Eyelids eyelids, int width) : lids_(2, width + kStep) {
    for (int x = 0; x < lids_.width; ++x)
      lids_(0, x) = eyelids.upper.at(x), lids_(1, x) = eyelids.lower.at(x);
  }

  i32v holds(int y, int x) const {
    const f32v row = splat<f32v>(y);
    return (load<f32v>(&lids_(0, x)) < row) & (row < load<f32v>(&lids_(1, x)));
  }

 private:
  Plane<float> lids_;
};

// Goes by the outlines and not the labels, which may call a burnt-out iris a reflection or no iris at all.
double burnt_share(Image image, EllipseRows pupil, EllipseRows limbus, const Opening& opening) {
  i32v open{}, burnt{};
  for_each_vector(image, &pupil, limbus, [&](int y, int x, int count) {
    const i32v wanted = opening.holds(y, x) & (iota<i32v>() < count);
    open -= wanted, burnt -= wanted & (pixels_at(image, y, x) >= kGlintLevel);
  });
  return 1.0 * sum(burnt) / max(sum(open), 1);
}

double entropy(Image image) {
  // Neighbouring pixels are often equal, so they count in separate tables and do not wait for each
  // other. The padding keeps equal levels of different tables from sharing their low address bits.
  constexpr int kTables = 8;
  uint32_t tables[kTables][kLevels + 8] = {};
  const int step = static_cast<int>(max(1.0, 1.0 * image.height * image.width / kHistogramPixels));
  double pixels = 0;
  for (int y = 0; y < image.height; y += step, pixels += image.width) {
    const uint8_t* const row = image.row(y);
    int x = 0;
    for (; x + kTables <= image.width; x += kTables) {
#pragma GCC unroll 8
      for (int i = 0; i < kTables; ++i) ++tables[i][row[x + i]];
    }
    for (; x < image.width; ++x) ++tables[0][row[x]];
  }
  double bits = 0;
  for (int level = 0; level < kLevels; ++level) {
    uint32_t count = 0;
    for (const auto& table : tables) count += table[level];
    if (count) bits += count / pixels * __builtin_log2(pixels / count);
  }
  return bits;
}

double count_usable(Image labels, EllipseRows limbus) {
  i32v usable{};
  const Span rows = limbus.rows();
  for (int y = rows.begin; y < rows.end; ++y) {
    const Span columns = limbus.columns(y);
    for (int x = columns.begin; x < columns.end; x += kStep) {
      usable -= (pixels_at(labels, y, x) == int{kIris}) & (iota<i32v>() < columns.end - x);
    }
  }
  return sum(usable);
}

// The filter is a 7x7 binomial blur and then the five-point Laplacian: blur(x) curve(y) + curve(x) blur(y).
constexpr int kReach = 4;
constexpr float kBlur[] = {20, 15, 6, 1, 0}, kCurve[] = {-10, -4, 4, 4, 1};  // from the centre out
constexpr double kFilterGain = 64 * 64;

// Counts only pixels whose whole 9x9 footprint is usable iris, so no lash, glint or boundary adds to it.
double detail_power(Image image, Image labels, EllipseRows limbus, int top) {
  const Plane<float> filtered(3, image.width + kStep, 0);
  float *const blurred = filtered.row(0), *const curved = filtered.row(1), *const spoilt = filtered.row(2);
  double squares = 0, pixels = 0;
  const Span rows = limbus.rows();
  // The response is smooth, so the even rows of the whole image, which starts `top` higher, are enough.
  for (int y = round_up(top + rows.begin + kReach, 2) - top; y < rows.end - kReach;
       y += 2 * rows_apart(limbus, image)) {
    const Span columns = limbus.columns(y);
    if (columns.end - columns.begin <= 2 * kReach) continue;
    for (int next = columns.begin; next < columns.end; next += kStep) {
      const int x = max(0, min(next, image.width - kStep));  // the last vector overlaps its neighbour
      const auto at = [&](Image plane, int row) { return load_first<i32v>(&plane(row, x), image.width); };
      const f32v centre = convert<float>(at(image, y));
      f32v blur = kBlur[0] * centre, curve = kCurve[0] * centre;
      i32v other = at(labels, y) ^ int { kIris };
#pragma GCC unroll 4
      for (int i = 1; i <= kReach; ++i) {
        const f32v pair = convert<float>(at(image, y - i) + at(image, y + i));
        blur += kBlur[i] * pair, curve += kCurve[i] * pair;
        other |= (at(labels, y - i) ^ int{kIris}) | (at(labels, y + i) ^ int{kIris});
      }
      store(blurred + x, blur), store(curved + x, curve), store(spoilt + x, other);
    }
    f32v row_squares{};
    i32v row_pixels{};
    for (int x = columns.begin + kReach; x < columns.end - kReach; x += kStep) {
      f32v response = kCurve[0] * load<f32v>(blurred + x) + kBlur[0] * load<f32v>(curved + x);
      f32v other = load<f32v>(spoilt + x);
#pragma GCC unroll 4
      for (int i = 1; i <= kReach; ++i) {
        const auto pair = [&](const float* row) { return load<f32v>(row + x - i) + load<f32v>(row + x + i); };
        response += kCurve[i] * pair(blurred) + kBlur[i] * pair(curved);
        other += pair(spoilt);
      }
      const i32v counts = (other == 0) & (iota<i32v>() < columns.end - kReach - x);
      row_squares += (f32v)((i32v)(response * response) & counts);
      row_pixels -= counts;
    }
    squares += sum(row_squares), pixels += sum(row_pixels);
  }
  return pixels < kFewestPixels ? kMissing : squares / pixels / (kFilterGain * kFilterGain);
}

}  // namespace

template <>
EyeStatistics eye_statistics<kIsa>(Image image, Region region, Ellipse pupil, Ellipse iris, Eyelids eyelids) {
  const Image box = region.of(image), labels = region.labels;
  const auto is_iris = [=](int y, int x) -> i32v { return pixels_at(labels, y, x) == int{kIris}; };
  const auto is_pupil = [=](int y, int x) -> i32v {
    return (pixels_at(labels, y, x) == int{kPupil}) & (pixels_at(box, y, x) < kGlintLevel);
  };
  const Opening opening(eyelids, image.width);
  const auto is_open = [&](int y, int x) { return opening.holds(y, x); };
  const auto in_box = [=](Ellipse e, double scale) { return EllipseRows(region.of(e), scale, box); };
  const double dilation = __builtin_sqrt(pupil.rx * pupil.ry / (iris.rx * iris.ry));
  const EllipseRows midway = in_box(iris, (1 + dilation) / 2), past_limbus(iris, kScleraFrom, image);
  return {
      .pupil_grey = median_between(box, nullptr, in_box(pupil, kPupilTo), is_pupil),
      .iris_grey = median_between(box, &midway, in_box(iris, kIrisTo), is_iris),
      .sclera_grey = median_between(image, &past_limbus, EllipseRows(iris, kScleraTo, image), is_open),
      .usable_pixels = count_usable(labels, in_box(iris, 1)),
      .burnt_share = burnt_share(image, EllipseRows(pupil, 1, image), EllipseRows(iris, 1, image), opening),
      .entropy = entropy(image),
      .detail_power = detail_power(box, labels, in_box(iris, 1), region.top),
  };
}

}  // namespace irisfast
