#include "quality/statistics.hpp"

#include "core/labels.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint32_t;
using std::uint8_t;
using Image = View<const uint8_t>;

constexpr int kLevels = 256;
constexpr int kGlintLevel = 250;  // the pupil's label includes its glints
constexpr int kFewestPixels = 10;
constexpr double kMissing = __builtin_nan("");

// A large eye is measured on every n-th row, leaving no fewer than a 640x480 capture has.
constexpr double kRowsPerRadius = 100, kHistogramPixels = 640 * 480;

struct Span {
  int begin, end;
};

// The pixels from `low` to `high` among `size`.
Span pixels_between(double low, double high, int size) {
  const auto index = [&](double value) { return static_cast<int>(clamp(value, 0.0, 1.0 * size)); };
  return {index(__builtin_ceil(low)), index(__builtin_floor(high) + 1)};
}

// An ellipse scaled about its centre, as a span of pixels on each row.
class Disc {
 public:
  Disc(Ellipse e, double scale, Image frame) : x_(e.x), y_(e.y), frame_(frame) {
    const double c = __builtin_cos(e.angle), s = __builtin_sin(e.angle), a = e.rx * scale, b = e.ry * scale;
    half_height_ = __builtin_hypot(a * s, b * c);
    shear_ = c * s * (a * a - b * b) / (half_height_ * half_height_);
    aspect_ = a * b / (half_height_ * half_height_);
  }

  int row_step() const {
    return static_cast<int>(max(1.0, min(half_height_, 1.0 * frame_.height) / kRowsPerRadius));
  }
  Span rows() const { return pixels_between(y_ - half_height_, y_ + half_height_, frame_.height); }

  Span columns(int row) const {
    const double dy = row - y_, room = half_height_ * half_height_ - dy * dy;
    if (room < 0) return {0, 0};
    const double middle = x_ + shear_ * dy, half = aspect_ * __builtin_sqrt(room);
    return pixels_between(middle - half, middle + half, frame_.width);
  }

 private:
  double x_, y_, half_height_, shear_, aspect_;
  Image frame_;
};

// Neighbouring pixels are often equal, so they count in separate tables and do not wait for each other.
class Histogram {
 public:
  static constexpr int kTables = 8;

  void add(int column, uint8_t level, bool counts) { tables_[column % kTables][level] += counts; }

  void add_row(const uint8_t* row, int width) {
    int x = 0;
    for (; x + kTables <= width; x += kTables) {
#pragma GCC unroll 8
      for (int i = 0; i < kTables; ++i) ++tables_[i][row[x + i]];
    }
    for (; x < width; ++x) ++tables_[0][row[x]];
  }

  // Of the levels under `limit`.
  double median(int limit = kLevels) {
    const uint32_t* counts = merged();
    uint32_t total = 0;
    for (int level = 0; level < limit; ++level) total += counts[level];
    if (total < kFewestPixels) return kMissing;
    const auto ranked = [&](uint32_t rank) {
      int level = 0;
      for (uint32_t seen = counts[0]; seen <= rank;) seen += counts[++level];
      return level;
    };
    return (ranked((total - 1) / 2) + ranked(total / 2)) / 2.0;
  }

  double entropy(double total) {
    const uint32_t* counts = merged();
    double bits = 0;
    for (int level = 0; level < kLevels; ++level) {
      if (counts[level]) bits += counts[level] / total * __builtin_log2(total / counts[level]);
    }
    return bits;
  }

 private:
  const uint32_t* merged() {
    for (int table = 1; table < kTables; ++table) {
      for (int level = 0; level < kLevels; ++level) {
        tables_[0][level] += tables_[table][level];
        tables_[table][level] = 0;
      }
    }
    return tables_[0];
  }

  // The padding keeps equal levels of different tables from sharing their low address bits.
  uint32_t tables_[kTables][kLevels + 8] = {};
};

// The pixels inside `outer` but not `inner` (if any) for which counts(row, column) holds.
template <class Counts>
double median_between(Image image, const Disc* inner, Disc outer, int limit, Counts counts) {
  Histogram histogram;
  const Span rows = outer.rows();
  for (int y = rows.begin; y < rows.end; y += outer.row_step()) {
    const Span all = outer.columns(y), hole = inner ? inner->columns(y) : Span{0, 0};
    const Span sides[] = {{all.begin, min(hole.begin, all.end)}, {max(hole.end, all.begin), all.end}};
    for (const Span side : sides) {
      for (int x = side.begin; x < side.end; ++x) histogram.add(x, image(y, x), counts(y, x));
    }
  }
  return histogram.median(limit);
}

double sclera_median(Image image, Ellipse iris, Eyelids eyelids) {
  const Buffer<float> upper_lid(image.width), lower_lid(image.width);
  float *const upper = upper_lid.data(), *const lower = lower_lid.data();
  for (int x = 0; x < image.width; ++x) upper[x] = eyelids.upper.at(x), lower[x] = eyelids.lower.at(x);
  const Disc inner(iris, 1.1, image);
  return median_between(image, &inner, Disc(iris, 1.2, image), kLevels,
                        [=](int y, int x) { return (upper[x] < y) & (y < lower[x]); });
}

double entropy(Image image) {
  const int step = static_cast<int>(max(1.0, 1.0 * image.height * image.width / kHistogramPixels));
  Histogram histogram;
  double pixels = 0;
  for (int y = 0; y < image.height; y += step, pixels += image.width)
    histogram.add_row(image.row(y), image.width);
  return histogram.entropy(pixels);
}

double count_usable(Image labels, Disc limbus) {
  uint32_t usable = 0;
  const Span rows = limbus.rows();
  for (int y = rows.begin; y < rows.end; ++y) {
    const Span columns = limbus.columns(y);
    const uint8_t* row = labels.row(y);
    for (int x = columns.begin; x < columns.end; ++x) usable += row[x] == kIris;
  }
  return usable;
}

// The filter is a 7x7 binomial blur and then the five-point Laplacian: blur(x) curve(y) + curve(x) blur(y).
constexpr int kReach = 4;
constexpr float kBlur[] = {20, 15, 6, 1, 0}, kCurve[] = {-10, -4, 4, 4, 1};  // from the centre out
constexpr double kFilterGain = 64 * 64;

// Counts only pixels whose whole 9x9 footprint is usable iris, so no lash, glint or boundary adds to it.
double detail_power(Image image, Image labels, Disc limbus) {
  constexpr int kStep = kLanes<float>;
  const Plane<float> filtered(3, image.width + kStep, 0);
  float *const blurred = filtered.row(0), *const curved = filtered.row(1), *const spoilt = filtered.row(2);
  double squares = 0, pixels = 0;
  const Span rows = limbus.rows();
  for (int y = rows.begin + kReach; y < rows.end - kReach; y += limbus.row_step()) {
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
EyeStatistics eye_statistics<kIsa>(Image image, Image labels, Ellipse pupil, Ellipse iris, Eyelids eyelids) {
  const auto labelled = [=](Label label) { return [=](int y, int x) { return labels(y, x) == label; }; };
  const double dilation = __builtin_sqrt(pupil.rx * pupil.ry / (iris.rx * iris.ry));
  const Disc limbus(iris, 1, image), midway(iris, (1 + dilation) / 2, image);
  return {
      .pupil_grey = median_between(image, nullptr, Disc(pupil, 0.8, image), kGlintLevel, labelled(kPupil)),
      .iris_grey = median_between(image, &midway, Disc(iris, 0.9, image), kLevels, labelled(kIris)),
      .sclera_grey = sclera_median(image, iris, eyelids),
      .usable_pixels = count_usable(labels, limbus),
      .entropy = entropy(image),
      .detail_power = detail_power(image, labels, limbus),
  };
}

}  // namespace irisfast
