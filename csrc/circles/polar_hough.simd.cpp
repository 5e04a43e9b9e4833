#include "circles/polar.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

constexpr int kStep = kLanes<float>;
constexpr float kNever = 10 * kNoBorder;
constexpr double kLongestStretch = 0.5;  // axes in a ratio of 1.7
constexpr int kHalvings = 3;             // of the step, after the grid of centres
constexpr int kMovesAtOneStep = 6;
constexpr double kMostBetweenColumns = 0.125;  // that a peak of blurred votes can rise above them

// A border of any radius. Its centre is (values[0], values[1]) radii from the grid's. The other two
// are tanh(log(rx / ry)) times the cosine and sine of twice its angle.
struct Form {
  double values[4];

  double offset() const { return __builtin_sqrt(values[0] * values[0] + values[1] * values[1]); }
  double stretch() const { return __builtin_sqrt(values[2] * values[2] + values[3] * values[3]); }
};

Form centred_form(const Ellipse& e) {
  const double stretch = clamp(__builtin_tanh(__builtin_log(e.rx / e.ry)), -kLongestStretch, kLongestStretch);
  return {{0, 0, stretch * __builtin_cos(2 * e.angle), stretch * __builtin_sin(2 * e.angle)}};
}

struct Peak {
  Form form;
  double column, score;
};

class Accumulator {
 public:
  Accumulator(View<const float> votes, float least_vote, PolarGrid grid, const BorderSearch& search)
      : grid_(grid),
        search_(search),
        usual_(centred_form(search.expected)),
        rays_(votes.height),
        columns_(round_up(votes.width, kStep)),
        margin_(votes.width),
        votes_(rays_, columns_ + 2 * margin_ + 2, 0),
        cos_(rays_ + kStep, 0),
        sin_(rays_ + kStep, 0),
        shifts_(rays_ + kStep),
        radii_(columns_),
        per_unit_(columns_),
        priors_(columns_),
        scores_(columns_) {
    for (int c = 0; c < columns_; ++c) {
      const double along = min(c, votes.width) * grid.step, radius = grid.inner * __builtin_exp(along);
      const double surprise =
          along + __builtin_log(grid.inner / __builtin_sqrt(search.expected.rx * search.expected.ry));
      const bool allowed = c < votes.width && radius >= search.min_radius && radius <= search.max_radius;
      radii_[c] = radius;
      per_unit_[c] = __builtin_sqrt(search.centre_cost) / max(radius, search.unit);
      priors_[c] = allowed ? -search.radius_cost * surprise * surprise : kNever;
    }
    const Buffer<float> line(columns_ + 2, 0);
    for (int ray = 0; ray < rays_; ++ray) {
      const double direction = ray_direction(ray, rays_);
      const float cos = cos_[ray] = __builtin_cos(direction), sin = sin_[ray] = __builtin_sin(direction);
      for (int c = 0; c < columns_; c += kStep) {
        const f32v radius = load<f32v>(&radii_[c]);
        const f32v x = static_cast<float>(grid.x) + cos * radius,
                   y = static_cast<float>(grid.y) + sin * radius;
        const i32v inside = (x >= 0) & (y >= 0) & (x <= search.width - 1.0f) & (y <= search.height - 1.0f);
        const f32v vote = load_first<f32v>(&votes(ray, c), votes.width - c);
        store(&line[c + 1], inside ? clamp(vote, splat<f32v>(least_vote), splat<f32v>(1)) : f32v{});
      }
      // Blurred by [1 2 1] along the ray. sin^2 averages 1/2 and sin^4 3/8, so the weights sum to 1.
      const double bias = search.side_bias, root = 1 - bias * sin * sin;
      const float weight = root * root / (1 - bias + 0.375 * bias * bias) / rays_ / 4;
      for (int c = 0; c < columns_; c += kStep) {
        const auto at = [&](int i) { return load<f32v>(&line[c + i]); };
        store(&votes_(ray, margin_ + c), weight * (at(0) + 2 * at(1) + at(2)));
      }
    }
  }

  // The best radius for this form, or no peak if it has no chance of scoring above `bar`.
  Peak best(const Form& form, double bar) const {
    find_shifts(form);
    const float dx = grid_.x - search_.expected.x, dy = grid_.y - search_.expected.y;
    bool hopeful = false;
    const float offset_x = form.values[0], offset_y = form.values[1];
    for (int c = 0; c < columns_; c += kStep) {
      const f32v radius = load<f32v>(&radii_[c]), per_unit = load<f32v>(&per_unit_[c]);
      const f32v x = (dx + offset_x * radius) * per_unit, y = (dy + offset_y * radius) * per_unit;
      const f32v score = sum_votes(c) + load<f32v>(&priors_[c]) - x * x - y * y;
      store(&scores_[c], score);
      hopeful |= any(score > static_cast<float>(bar - kMostBetweenColumns));
    }
    if (!hopeful) return {form, 0, kNever};
    const float* const scores = scores_.data();
    int top = 0;
    float top_score = scores[0];
    for (int c = 1; c < columns_; ++c)
      if (scores[c] > top_score) top = c, top_score = scores[c];
    Peak peak{form, static_cast<double>(top), scores[top]};
    if (top > 0 && top + 1 < columns_ && min(scores[top - 1], scores[top + 1]) > kNever / 2) {
      const double fall_left = peak.score - scores[top - 1], fall_right = peak.score - scores[top + 1];
      const double shift = 0.5 * (fall_left - fall_right) / (fall_left + fall_right);
      peak.column += shift, peak.score += 0.25 * (fall_left - fall_right) * shift;
    }
    const double a = form.values[2] - usual_.values[2], b = form.values[3] - usual_.values[3];
    if (a != 0 || b != 0) peak.score -= search_.shape_cost * (a * a + b * b);
    return peak;
  }

  Ellipse ellipse(const Peak& peak) const {
    const double radius = grid_.inner * __builtin_exp(peak.column * grid_.step), *v = peak.form.values;
    const double longer = __builtin_exp(__builtin_atanh(peak.form.stretch()) / 2);
    return {grid_.x + v[0] * radius, grid_.y + v[1] * radius, radius * longer, radius / longer,
            __builtin_atan2(v[3], v[2]) / 2};
  }

 private:
  // Where each ray meets the border, in padded columns past the border's radius. For a circle with
  // offset e that is log(1 - e^2) / 2 + asinh(e.ray / sqrt(1 - e^2)); an ellipse adds
  // log(1 - T^2) / 4 - log(1 - T cos 2a) / 2. Both are taken as series.
  void find_shifts(const Form& form) const {
    const double rest = 1 - form.offset() * form.offset(), root = __builtin_sqrt(rest);
    const float base = __builtin_log(rest * rest * (1 - form.stretch() * form.stretch())) / 4;
    const float ex = form.values[0] / root, ey = form.values[1] / root, a = form.values[2],
                b = form.values[3];
    const float per_step = 1 / grid_.step, margin = margin_;
    for (int ray = 0; ray < rays_; ray += kStep) {
      const f32v cos = load<f32v>(&cos_[ray]), sin = load<f32v>(&sin_[ray]);
      const f32v s = ex * cos + ey * sin, q = a * (cos * cos - sin * sin) + 2 * b * cos * sin;
      const f32v moved = s * (1 + s * s * (s * s * (3.0f / 40) - 1.0f / 6));
      const f32v stretched = q * (0.5f + q * (0.25f + q * (1.0f / 6 + q / 8)));
      store(&shifts_[ray],
            clamp((base + moved + stretched) * per_step + margin, f32v{}, splat<f32v>(2 * margin)));
    }
  }

  f32v sum_votes(int column) const {
    const f32v right = sum_rays(0, rays_ / 2, column), left = sum_rays(rays_ / 2, rays_, column);
    return left + right - static_cast<float>(search_.lopsided_cost) * abs(left - right);
  }

  f32v sum_rays(int first, int end, int column) const {
    const float* const shifts = shifts_.data();
    f32v inner{}, outer{};
    for (int ray = first; ray < end; ++ray) {
      const int whole = static_cast<int>(shifts[ray]);
      const float part = shifts[ray] - whole, *const at = &votes_(ray, column + whole);
      inner += (1 - part) * load<f32v>(at), outer += part * load<f32v>(at + 1);
    }
    return inner + outer;
  }

  PolarGrid grid_;
  const BorderSearch& search_;
  Form usual_;
  int rays_, columns_, margin_;
  Plane<float> votes_;
  Buffer<float> cos_, sin_, shifts_, radii_, per_unit_, priors_, scores_;
};

}  // namespace

template <>
Border polar_hough<kIsa>(View<const float> votes, float least_vote, PolarGrid grid,
                         const BorderSearch& search) {
  const Accumulator accumulator(votes, least_vote, grid, search);
  const Form usual = centred_form(search.expected);
  Peak best = accumulator.best(usual, kNoBorder);
  const auto improves = [&](const Form& form) {
    if (form.offset() > search.reach || form.stretch() > max(kLongestStretch, usual.stretch())) return false;
    const Peak peak = accumulator.best(form, best.score);
    if (!(peak.score > best.score)) return false;
    best = peak;
    return true;
  };

  double step = 1.5 * grid.step;  // the blurred votes are about twice as wide
  const int cells = static_cast<int>(search.reach / step);
  for (int row = -cells; row <= cells; ++row)
    for (int column = -cells; column <= cells; ++column)
      improves({{column * step, row * step, usual.values[2], usual.values[3]}});

  // Then a climb from the best cell, which may also change the shape.
  const int freedoms = search.shape_cost < __builtin_inf() ? 4 : 2;
  for (int halving = 0; halving < kHalvings; ++halving) {
    step /= 2;
    bool moved = true;
    for (int move = 0; moved && move < kMovesAtOneStep; ++move) {
      moved = false;
      for (int i = 0; i < freedoms; ++i) {
        const double stride = i < 2 ? step : 2 * step;  // a stretch moves the border half as far
        Form up = best.form, down = best.form;
        up.values[i] += stride, down.values[i] -= stride;
        moved |= improves(up) || improves(down);
      }
    }
  }
  return {accumulator.ellipse(best), best.score};
}

}  // namespace irisfast
