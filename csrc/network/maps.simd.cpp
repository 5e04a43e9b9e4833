#include "network/maps.hpp"

#include "core/labels.hpp"
#include "geometry/ellipse_frame.hpp"
#include "simd/permute.hpp"

namespace irisfast {
namespace {

constexpr int kBurnt = 250;      // a grey from which no pattern is left
constexpr float kUndecided = 2;  // log odds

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
        per_step_(1 / window.step),
        count_(count),
        offsets_(round_up(count, kLanes<float>)),
        fractions_(round_up(count, kLanes<float>)),
        joined_(fine * maps.width + kNearby + 1, 0),
        stretched_(2, count, 0) {
    for (int i = 0; i < round_up(count, kLanes<float>); ++i)
      offsets_[i] = split(first + i - window.x, maps.width, fractions_[i]);
  }

  // Returns whether the row may hold any positive value. If it does not, `at` must not be called.
  bool move_to(int y) {
    const int top = split(y - window_.y, maps_.height, fraction_);
    if (top != top_) {
      is_upper_blank_ = top == top_ + 1 ? is_lower_blank_ : is_blank(top);
      is_lower_blank_ = is_blank(top + 1), top_ = top;
    }
    if (is_upper_blank_ && is_lower_blank_) return false;
    for (int row = top; row <= top + 1; ++row) {
      if (held_[row % 2] != row) stretch(row);
    }
    upper_ = stretched_.row(top % 2), lower_ = stretched_.row(1 - top % 2);
    return true;
  }

  f32v at(int i) const {
    const f32v upper = load<f32v>(upper_ + i);
    return upper + fraction_ * (load<f32v>(lower_ + i) - upper);
  }

 private:
  int split(double pixels, int cells, float& fraction) const {
    const double position = clamp((pixels * per_step_ + 0.5) * fine_ - 0.5, 0.0, fine_ * cells - 1.0);
    const int whole = min(static_cast<int>(position), fine_ * cells - 2);
    fraction = static_cast<float>(position - whole);
    return whole;
  }

  // With four planes, this is the left half of each cell, and the next plane has the right.
  const float* source(int row) const { return maps_.row(plane_ + row % fine_ * fine_, row / fine_); }

  bool is_blank(int row) const {
    f32v highest{};
    for (int half = 0; half < fine_; ++half) {
      const float* const from = source(row) + half * maps_.height * maps_.width;
      for (int x = 0; x < maps_.width; x += kLanes<float>)
        highest = max(load_first<f32v>(from + x, maps_.width - x), highest);
    }
    return !any(highest > 0);
  }

  void stretch(int row) {
    held_[row % 2] = row;
    const float* from = source(row);
    float* __restrict to = stretched_.row(row % 2);
    const int count = count_, width = maps_.width;
    float* __restrict joined = joined_.data();
    for (int x = 0; x < width; x += kLanes<float>) {
      const f32v left = load_first<f32v>(from + x, width - x);
      if (fine_ == 1) {
        store(joined + x, left);
      } else {
        const f32v right = load_first<f32v>(from + maps_.height * width + x, width - x);
        store(joined + 2 * x, interleave<0>(left, right));
        store(joined + 2 * x + kLanes<float>, interleave<1>(left, right));
      }
    }
    const int* offsets = offsets_.data();
    const float* fractions = fractions_.data();
    for (int i = 0; i < count; i += kLanes<float>) {
      const i32v ahead = load<i32v>(offsets + i) - offsets[i];
      f32v left{}, right{};
      if (offsets[i + kLanes<float> - 1] - offsets[i] < kNearby) {
        left = look_up_nearby(joined + offsets[i], ahead),
        right = look_up_nearby(joined + offsets[i] + 1, ahead);
      } else {  // the iris is much smaller than its maps
        for (int k = 0; k < kLanes<float>; ++k)
          left[k] = joined[offsets[i + k]], right[k] = joined[offsets[i + k] + 1];
      }
      store(to + i, left + load<f32v>(fractions + i) * (right - left));
    }
  }

  EyeMaps maps_;
  int plane_, fine_;
  Window window_;
  double per_step_;
  int count_;
  Buffer<int> offsets_;
  Buffer<float> fractions_, joined_;
  Plane<float> stretched_;
  int held_[2] = {-1, -1};
  int top_ = -2;
  bool is_upper_blank_ = false, is_lower_blank_ = false;
  const float *upper_ = nullptr, *lower_ = nullptr;
  float fraction_ = 0;
};

}  // namespace

template <>
bool paint_maps<kIsa>(EyeMaps maps, Window window, Ellipse pupil, Ellipse iris,
                      View<const std::uint8_t> image, Box box, View<std::uint8_t> labels) {
  Enlarged visible(maps, EyeMaps::kVisible, 1, window, box.left, box.width);
  Enlarged lashes(maps, EyeMaps::kLashes, 2, window, box.left, box.width);
  Enlarged glints(maps, EyeMaps::kGlints, 2, window, box.left, box.width);
  const EllipseFrame pupil_frame(pupil), near_iris(iris, kLimbusSlack);
  i32v usable{};
  for (int y = box.top; y < box.top + box.height; ++y) {
    std::uint8_t* const row = labels.row(y - box.top);
    __builtin_memset(row, kBackground, box.width);
    if (!visible.move_to(y)) continue;
    const bool has_lashes = lashes.move_to(y), has_glints = glints.move_to(y);
    const std::uint8_t* const greys = image.row(y) + box.left;
    for (int i = 0; i < box.width; i += kLanes<float>) {
      const f32v x = iota<f32v>() + static_cast<float>(box.left + i);
      i32v label = splat<i32v>(kIris);
      const f32v lash = has_lashes ? lashes.at(i) : f32v{}, glint = has_glints ? glints.at(i) : f32v{};
      label = lash > 0 ? splat<i32v>(kEyelash) : label;
      label = glint > max(lash, f32v{}) ? splat<i32v>(kSpecular) : label;
      label = load_first<i32v>(greys + i, box.width - i) >= kBurnt ? splat<i32v>(kSpecular) : label;
      label = depth_in(pupil_frame, x, y) > 0 ? splat<i32v>(kPupil) : label;
      label = min(visible.at(i), depth_in(near_iris, x, y)) > 0 ? label : i32v{};
      store_first(row + i, label, box.width - i);
      usable |= (iota<i32v>() < box.width - i ? label : i32v{}) == splat<i32v>(kIris);
    }
  }
  return any(usable);
}

template <>
Summit find_summit<kIsa>(View<const float> map, float least_depth) {
  const auto each_vector = [&](auto visit) {
    for (int y = 0; y < map.height; ++y) {
      for (int x = 0; x < map.width; x += kLanes<float>) {
        const f32v values = load_first<f32v>(map.row(y) + x, map.width - x);
        visit(y, x, iota<i32v>() < map.width - x ? values : splat<f32v>(-__builtin_inff()));
      }
    }
  };
  f32v peaks = splat<f32v>(map(0, 0));
  each_vector([&](int, int, f32v values) { peaks = max(peaks, values); });
  float peak = peaks[0];
  for (int i = 1; i < kLanes<float>; ++i) peak = max(peak, peaks[i]);
  const float level = min(0.0f, peak - least_depth), core = level / 2 + peak / 2;
  i32v count{};
  f32v across{}, down{};  // whole numbers, so the order of adding does not matter
  each_vector([&](int y, int x, f32v values) {
    count += values >= core ? splat<i32v>(1) : i32v{};
    across += values >= core ? iota<f32v>() + static_cast<float>(x) : f32v{};
    down += values >= core ? splat<f32v>(static_cast<float>(y)) : f32v{};
  });
  const double inside = sum(count);
  return {{sum(across) / inside, sum(down) / inside}, level};
}

template <>
void find_column_peaks<kIsa>(View<const float> map, int* rows) {
  for (int x = 0; x < map.width; x += kLanes<float>) {
    f32v best = load_first<f32v>(map.row(0) + x, map.width - x);
    i32v best_row{};
    for (int y = 1; y < map.height; ++y) {
      const f32v values = load_first<f32v>(map.row(y) + x, map.width - x);
      best_row = values > best ? splat<i32v>(y) : best_row;
      best = max(best, values);
    }
    store_first(rows + x, best_row, map.width - x);
  }
}

template <>
MapAreas weigh_maps<kIsa>(EyeMaps maps, Ellipse pupil, Ellipse iris) {
  const EllipseFrame pupil_frame(pupil), iris_frame(iris);
  i32v counts[6] = {};
  for (int y = 0; y < maps.height; ++y) {
    for (int i = 0; i < maps.width; i += kLanes<float>) {
      const auto read = [&](int plane) { return load_first<f32v>(maps.row(plane, y) + i, maps.width - i); };
      const f32v x = iota<f32v>() + static_cast<float>(i);
      const f32v in_pupil = read(EyeMaps::kPupil), in_limbus = read(EyeMaps::kLimbus);
      const f32v visible = read(EyeMaps::kVisible), pupil_depth = depth_in(pupil_frame, x, y);
      const f32v iris_depth = depth_in(iris_frame, x, y);
      // Each is positive where it counts.
      const f32v tests[] = {kUndecided - abs(in_pupil), kUndecided - abs(in_limbus),
                            -in_pupil * pupil_depth,    -in_limbus * iris_depth,
                            min(visible, iris_depth),   min(visible, pupil_depth)};
      const f32v in_row = static_cast<float>(maps.width) - x;
      for (int t = 0; t < 6; ++t) counts[t] += min(tests[t], in_row) > 0 ? splat<i32v>(1) : i32v{};
    }
  }
  const auto total = [&](int t) { return static_cast<int>(sum(counts[t])); };
  return {total(0), total(1), total(2), total(3), total(4), total(5)};
}

}  // namespace irisfast
