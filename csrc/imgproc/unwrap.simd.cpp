#include "imgproc/unwrap.hpp"

#include "core/labels.hpp"
#include "geometry/bilinear_lanes.hpp"
#include "imgproc/resample.hpp"
#include "simd/lookup.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kStep = kLanes<float>;
constexpr double kWidestSingleSample = 1.5;  // pixels of a cell that one bilinear sample can stand for
constexpr double kShrunkCell = 1.45;         // a cell's longer side after shrinking, in pixels
constexpr double kMostBlur = 1.3;            // unless that is over this many times its shorter side
constexpr double kLeastShrinking = 1.4;      // with less, shrinking costs more than it saves

// The points of an ellipse in given directions.
class Boundary {
 public:
  Boundary(Ellipse e, bool affine)
      : e_(e), cos_(__builtin_cos(e.angle)), sin_(__builtin_sin(e.angle)), affine_(affine) {}

  void points(f32v cos, f32v sin, f32v& x, f32v& y) const {
    const f32v along = cos * cos_ + sin * sin_, across = sin * cos_ - cos * sin_;
    const float rx = e_.rx, ry = e_.ry;
    if (affine_) {
      x = along * (rx * cos_) - across * (ry * sin_);
      y = along * (rx * sin_) + across * (ry * cos_);
    } else {
      const f32v radius = rx * ry / sqrt(along * along * (ry * ry) + across * across * (rx * rx));
      x = radius * cos, y = radius * sin;
    }
    x += static_cast<float>(e_.x), y += static_cast<float>(e_.y);
  }

 private:
  Ellipse e_;
  float cos_, sin_;
  bool affine_;
};

// Segments from the inner to the outer ellipse, one for each column and turned by `shift` columns.
struct Spokes {
  Spokes(Ellipse inner, Ellipse outer, bool affine, int columns, double shift = 0) : ends(4, columns) {
    const Boundary from(inner, affine), to(outer, affine);
    const double pitch = 2 * kPi / columns;
    f32v lane_cos{}, lane_sin{};
    for (int i = 0; i < kStep; ++i) {
      lane_cos[i] = __builtin_cos(i * pitch), lane_sin[i] = __builtin_sin(i * pitch);
    }
    for (int column = 0; column < columns; column += kStep) {
      const float c = __builtin_cos((column + shift) * pitch), s = __builtin_sin((column + shift) * pitch);
      const f32v cos = lane_cos * c - lane_sin * s, sin = lane_sin * c + lane_cos * s;
      f32v x0, y0, x1, y1;
      from.points(cos, sin, x0, y0);
      to.points(cos, sin, x1, y1);
      store(&ends(0, column), x0), store(&ends(1, column), y0);
      store(&ends(2, column), x1 - x0), store(&ends(3, column), y1 - y0);
    }
  }

  f32v x(int column, float t) const {
    return load<f32v>(&ends(0, column)) + t * load<f32v>(&ends(2, column));
  }
  f32v y(int column, float t) const {
    return load<f32v>(&ends(1, column)) + t * load<f32v>(&ends(3, column));
  }

  Plane<float> ends;  // rows: x and y of the start, then of the way to the end
};

// Samples whole rings. All addresses are worked out before any pixel is read, so that the reads do
// not wait on them.
class RingSampler {
 public:
  explicit RingSampler(int columns)
      : columns_(columns), offsets_(columns), across_(columns), down_(columns) {}

  // Calls use(column, greys) for each vector of bilinear samples.
  template <class Use>
  void greys(View<const uint8_t> image, const Spokes& spokes, float t, Use use) const {
    if (image.width == 1) {
      // Pixels are read in pairs.
      const Plane<uint8_t> doubled(image.height, 2);
      for (int y = 0; y < image.height; ++y) doubled(y, 0) = doubled(y, 1) = image(y, 0);
      return greys(doubled, spokes, t, use);
    }
    const int columns = columns_;
    const auto at = [offsets = offsets_.data(), across = across_.data(), down = down_.data()](int c) {
      return BilinearLanes{offsets + c, across + c, down + c};
    };
    for (int c = 0; c < columns; c += kStep) at(c).place(image, spokes.x(c, t), spokes.y(c, t));
    for (int c = 0; c < columns; c += kStep) use(c, at(c).read(image));
  }

  void validity(View<const uint8_t> labels, const Spokes& spokes, float t, uint8_t* valid) const {
    const int columns = columns_, stride = static_cast<int>(labels.stride);
    int* const offsets = offsets_.data();
    for (int c = 0; c < columns; c += kStep) {
      const f32v x = clamp(spokes.x(c, t) + 1.5f, f32v{}, splat<f32v>(labels.width + 1));
      const f32v y = clamp(spokes.y(c, t) + 1.5f, f32v{}, splat<f32v>(labels.height + 1));
      const i32v column = convert<int>(x) - 1, row = convert<int>(y) - 1;
      const i32v inside = ((u32v)column < unsigned(labels.width)) & ((u32v)row < unsigned(labels.height));
      store(offsets + c, (row & inside) * stride + (column & inside));
      store_first(valid + c, inside & 1, columns - c);
    }
    for (int c = 0; c < columns; c += kStep) {
      using Labels = Vec<uint8_t, kStep>;
      const Labels usable = (Labels)(look_up<uint8_t>(labels.data, offsets + c) == uint8_t{kIris});
      store_first(valid + c, load_first<Labels>(valid + c, columns - c) & usable, columns - c);
    }
  }

 private:
  int columns_;
  Buffer<int> offsets_;
  Buffer<float> across_, down_;
};

void sample_once(View<const uint8_t> image, const Spokes& spokes, double row_offset, View<uint8_t> sheet) {
  const RingSampler sampler(sheet.width);
  for (int row = 0; row < sheet.height; ++row) {
    sampler.greys(image, spokes, (row + row_offset) / sheet.height,
                  [out = sheet.row(row), width = sheet.width](int column, f32v greys) {
                    store_first(out + column, greys + 0.5f, width - column);
                  });
  }
}

// The largest extent of a sheet's cells, in pixels.
struct CellSize {
  CellSize(Ellipse inner, Ellipse outer, int rows, int columns) {
    const double off_centre = __builtin_hypot(outer.x - inner.x, outer.y - inner.y);
    const double widest = max(max(outer.rx, outer.ry), max(inner.rx, inner.ry));
    radial = (max(abs(outer.rx - inner.rx), abs(outer.ry - inner.ry)) + off_centre) / rows;
    angular = 2 * kPi * widest / columns;
  }

  double radial, angular;
};

// Samples a pixel apart across a cell, but no more to a ring or spoke than would fit in the frame.
int taps_across(double cell, int cells, View<const uint8_t> image) {
  const double most = max(1.0, kPi * (image.width + image.height) / cells);
  return cell <= kWidestSingleSample ? 1 : static_cast<int>(__builtin_ceil(min(cell, most)));
}

void sample_areas(View<const uint8_t> image, Ellipse inner, Ellipse outer, SheetGrid grid,
                  View<uint8_t> sheet) {
  const CellSize cell(inner, outer, sheet.height, sheet.width);
  const int rings = taps_across(cell.radial, sheet.height, image);
  const int turns = taps_across(cell.angular, sheet.width, image);
  if (rings == 1 && turns == 1) {
    return sample_once(image, Spokes(inner, outer, grid.affine, sheet.width), grid.row_offset, sheet);
  }
  const RingSampler sampler(sheet.width);
  const Plane<float> means(sheet.height, sheet.width, 0.5f);
  const float weight = 1 / (static_cast<float>(rings) * turns);
  for (int turn = 0; turn < turns; ++turn) {
    const Spokes spokes(inner, outer, grid.affine, sheet.width, (turn + 0.5) / turns - 0.5);
    for (int row = 0; row < sheet.height; ++row) {
      for (int ring = 0; ring < rings; ++ring) {
        const double t = (row + grid.row_offset + (ring + 0.5) / rings - 0.5) / sheet.height;
        sampler.greys(image, spokes, t, [mean = means.row(row), weight](int column, f32v greys) {
          store(mean + column, load<f32v>(mean + column) + weight * greys);
        });
      }
    }
  }
  for (int row = 0; row < sheet.height; ++row) {
    for (int c = 0; c < sheet.width; c += kStep) {
      store_first(&sheet(row, c), min(load<f32v>(&means(row, c)), splat<f32v>(255)), sheet.width - c);
    }
  }
}

// Averaging squares of pixels is far cheaper than sampling them, so a large iris is shrunk first.
void sample_shrunk(View<const uint8_t> image, Ellipse inner, Ellipse outer, SheetGrid grid, double step,
                   View<uint8_t> sheet) {
  const double reach = max(max(outer.rx, outer.ry), max(inner.rx, inner.ry)) + 3 * step;
  const auto within = [](double value, int size) { return __builtin_floor(clamp(value, 0.0, size - 1.0)); };
  const double left = within(min(inner.x, outer.x) - reach, image.width);
  const double top = within(min(inner.y, outer.y) - reach, image.height);
  const double right = within(max(inner.x, outer.x) + reach, image.width);
  const double bottom = within(max(inner.y, outer.y) + reach, image.height);
  const Window window{left + (step - 1) / 2, top + (step - 1) / 2, step};
  const Plane<uint8_t> small(static_cast<int>((bottom - top) / step) + 1,
                             static_cast<int>((right - left) / step) + 1);
  resample<kIsa>(image, window, small);
  const auto shrink = [&](Ellipse e) {
    return Ellipse{(e.x - window.x) / step, (e.y - window.y) / step, e.rx / step, e.ry / step, e.angle};
  };
  sample_areas(small, shrink(inner), shrink(outer), grid, sheet);
}

}  // namespace

template <>
void unwrap<kIsa>(View<const uint8_t> image, Ellipse inner, Ellipse outer, View<uint8_t> sheet) {
  sample_once(image, Spokes(inner, outer, false, sheet.width), SheetGrid{}.row_offset, sheet);
}

template <>
void rubber_sheet<kIsa>(View<const uint8_t> image, View<const uint8_t> labels, Ellipse pupil, Ellipse iris,
                        SheetGrid grid, View<uint8_t> sheet, View<uint8_t> valid) {
  const CellSize cell(pupil, iris, sheet.height, sheet.width);
  const double step =
      min(max(cell.radial, cell.angular), kMostBlur * min(cell.radial, cell.angular)) / kShrunkCell;
  step > kLeastShrinking ? sample_shrunk(image, pupil, iris, grid, step, sheet)
                         : sample_areas(image, pupil, iris, grid, sheet);

  const Spokes spokes(pupil, iris, grid.affine, sheet.width);
  const RingSampler sampler(sheet.width);
  for (int row = 0; row < sheet.height; ++row) {
    sampler.validity(labels, spokes, (row + grid.row_offset) / sheet.height, valid.row(row));
  }
}

}  // namespace irisfast
