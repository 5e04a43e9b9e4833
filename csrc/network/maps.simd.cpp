#include "network/maps.hpp"

#include "core/labels.hpp"
#include "geometry/ellipse_frame.hpp"
#include "simd/exp2.hpp"

namespace irisfast {
namespace {

// The visible map may pass the fitted limbus by this factor; what lies beyond is a stray blob.
constexpr double kLimbusSlack = 1.15;
constexpr float kNever = -8;  // log odds of a lash or a glint far from any

// Positive inside.
IRISFAST_INLINE f32v depth_in(const EllipseFrame& ellipse, f32v x, float y) {
  const auto [u, v] = ellipse(x, y);
  return 1 - u * u - v * v;
}

// One map, enlarged to the columns first .. first + count, a row at a time from the top down.
class Enlarged {
 public:
  // `fine` is 2 for a map that has four planes.
  Enlarged(EyeMaps maps, int plane, int fine, const Window& window, int first, int count)
      : maps_(maps),
        plane_(plane),
        fine_(fine),
        window_(window),
        count_(count),
        offsets_(count),
        fractions_(count),
        joined_(fine * maps.width),
        stretched_(2, count, 0) {
    for (int i = 0; i < count; ++i) offsets_[i] = split(first + i - window.x, maps.width, fractions_[i]);
  }

  void move_to(int y) {
    const int top = split(y - window_.y, maps_.height, fraction_);
    for (int row = top; row <= top + 1; ++row) {
      if (held_[row % 2] != row) stretch(row);
    }
    upper_ = stretched_.row(top % 2), lower_ = stretched_.row(1 - top % 2);
  }

  f32v at(int i) const {
    const f32v upper = load<f32v>(upper_ + i);
    return upper + fraction_ * (load<f32v>(lower_ + i) - upper);
  }

 private:
  int split(double pixels, int cells, float& fraction) const {
    const double position = clamp((pixels / window_.step + 0.5) * fine_ - 0.5, 0.0, fine_ * cells - 1.0);
    const int whole = min(static_cast<int>(position), fine_ * cells - 2);
    fraction = static_cast<float>(position - whole);
    return whole;
  }

  void stretch(int row) {
    held_[row % 2] = row;
    const float* from = maps_.row(plane_ + row % fine_ * fine_, row / fine_);
    float* __restrict to = stretched_.row(row % 2);
    const int count = count_, width = maps_.width;
    if (fine_ == 2) {
      const float* right = from + maps_.height * width;
      float* __restrict joined = joined_.data();
      int found = 0;
      for (int x = 0; x < width; ++x) {
        joined[2 * x] = from[x], joined[2 * x + 1] = right[x];
        found |= (from[x] > kNever / 2) | (right[x] > kNever / 2);
      }
      if (!found) {  // as in most rows
        for (int i = 0; i < count; ++i) to[i] = kNever;
        return;
      }
      from = joined;
    }
    const int* offsets = offsets_.data();
    const float* fractions = fractions_.data();
    for (int i = 0; i < count; ++i) {
      const float* pair = from + offsets[i];
      to[i] = pair[0] + fractions[i] * (pair[1] - pair[0]);
    }
  }

  EyeMaps maps_;
  int plane_, fine_;
  Window window_;
  int count_;
  Buffer<int> offsets_;
  Buffer<float> fractions_, joined_;
  Plane<float> stretched_;
  int held_[2] = {-1, -1};
  const float *upper_ = nullptr, *lower_ = nullptr;
  float fraction_ = 0;
};

// The pixels along one axis that are near both the iris and the maps.
struct Range {
  int first, end;

  Range(double centre, double reach, double origin, double step, int cells, int size) {
    first = static_cast<int>(clamp<double>(max(centre - reach, origin - step / 2) + 1, 0, size));
    end =
        static_cast<int>(clamp<double>(min(centre + reach, origin + step * (cells - 0.5)) + 1, first, size));
  }
};

f32v probability(f32v log_odds) {
  const f32v smaller = exp2(-abs(log_odds) * kLog2E);
  return (log_odds > 0 ? splat<f32v>(1) : smaller) / (1 + smaller);
}

}  // namespace

template <>
void paint_maps<kIsa>(EyeMaps maps, Window window, Ellipse pupil, Ellipse iris, View<std::uint8_t> labels) {
  for (int y = 0; y < labels.height; ++y) __builtin_memset(labels.row(y), kBackground, labels.width);
  const double reach = kLimbusSlack * max(iris.rx, iris.ry);
  const Range columns(iris.x, reach, window.x, window.step, maps.width, labels.width);
  const Range rows(iris.y, reach, window.y, window.step, maps.height, labels.height);
  const int count = columns.end - columns.first;
  Enlarged visible(maps, EyeMaps::kVisible, 1, window, columns.first, count);
  Enlarged lashes(maps, EyeMaps::kLashes, 2, window, columns.first, count);
  Enlarged glints(maps, EyeMaps::kGlints, 2, window, columns.first, count);
  const EllipseFrame pupil_frame(pupil), near_iris(iris, kLimbusSlack);
  for (int y = rows.first; y < rows.end; ++y) {
    visible.move_to(y), lashes.move_to(y), glints.move_to(y);
    std::uint8_t* const row = labels.row(y) + columns.first;
    for (int i = 0; i < count; i += kLanes<float>) {
      const f32v x = iota<f32v>() + static_cast<float>(columns.first + i);
      const f32v lash = lashes.at(i), glint = glints.at(i);
      i32v label = glint > lash ? splat<i32v>(kSpecular) : splat<i32v>(kEyelash);
      label = max(lash, glint) > 0 ? label : splat<i32v>(kIris);
      label = depth_in(pupil_frame, x, y) > 0 ? splat<i32v>(kPupil) : label;
      label = min(visible.at(i), depth_in(near_iris, x, y)) > 0 ? label : i32v{};
      store_first(row + i, label, count - i);
    }
  }
}

template <>
Expectation expect_of_mask<kIsa>(EyeMaps maps) {
  f32v shared{}, either{};
  const int cells = maps.height * maps.width;
  for (int i = 0; i < cells; i += kLanes<float>) {
    const auto read = [&](int plane) { return load_first<f32v>(maps.row(plane, 0) + i, cells - i); };
    const f32v counted = iota<i32v>() < cells - i ? splat<f32v>(1) : f32v{};
    const f32v ring = counted * probability(read(EyeMaps::kVisible)) * probability(-read(EyeMaps::kPupil));
    for (int quarter = 0; quarter < 4; ++quarter) {
      const f32v usable =
          ring * probability(-max(read(EyeMaps::kLashes + quarter), read(EyeMaps::kGlints + quarter)));
      shared += usable > 0.5f ? usable : f32v{};
      either += usable > 0.5f ? splat<f32v>(1) : usable;
    }
  }
  return {sum(shared) / max(sum(either), 1.0f), sum(shared) / 4};
}

}  // namespace irisfast
