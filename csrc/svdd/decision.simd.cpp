#include "simd/exp2.hpp"
#include "svdd/feature_rows.hpp"

namespace irisfast {
namespace {

constexpr int kStep = kLanes<float>;
// A tile of kGroups vectors of points by kTile support vectors fills the registers.
constexpr int kGroups = kIsa == Isa::avx512 ? 4 : 2;
constexpr int kTile = 4;
constexpr int kBlock = kGroups * kStep;

// How the kernels are summed depends on the squared length of the longest support vector.
enum class Spread {
  tight,  // every kernel is nearly 1, so only their differences from 1 keep any digits
  usual,  // |x - v|^2 = |x|^2 - 2 x.v + |v|^2, which halves the work
  wide    // that would cancel badly
};
constexpr float kLongestTight = 0.05f, kLongestUsual = 32;
// These keep squared distances finite in single precision.
constexpr double kFarthest = 1e14, kLargestGain = 1e10;
// Single precision sums this many kernels accurately.
constexpr int kRun = 256;

// A sphere moved to the origin and scaled so that its kernel is 2^-|x - v|^2.
class Decider {
 public:
  explicit Decider(const Sphere& sphere)
      : dimensions_(sphere.vectors.width),
        count_(round_up(sphere.vectors.height, kTile)),
        scale_(__builtin_sqrt(sphere.gamma / __builtin_log(2.0))),
        offset_(sphere.offset),
        origin_(dimensions_ + kStep, 0),
        origin_rest_(dimensions_ + kStep, 0),
        vectors_(static_cast<std::size_t>(count_) * dimensions_, 0),
        lengths_(count_, 0),
        weights_(count_, 0),
        block_(static_cast<std::size_t>(dimensions_) * kBlock, 0) {
    const View<const double> given = sphere.vectors;
    for (int i = 0; i < given.height; ++i)
      for (int d = 0; d < dimensions_; ++d) origin_[d] += given(i, d) / given.height;
    for (int d = 0; d < dimensions_; ++d) origin_rest_[d] = origin_[d] - static_cast<float>(origin_[d]);
    float longest = 0;
    double total = 0;
    for (int i = 0; i < given.height; ++i) {
      for (int d = 0; d < dimensions_; ++d) {
        const float value = vector_of(i)[d * kTile] = place(given(i, d), d);
        lengths_[i] += value * value;
      }
      longest = max(longest, lengths_[i]);
      weights_[i] = 2 * sphere.multipliers[i];
      total += 2 * sphere.multipliers[i];
    }
    spread_ = longest < kLongestTight   ? Spread::tight
              : longest < kLongestUsual ? Spread::usual
                                        : Spread::wide;
    if (spread_ == Spread::tight) offset_ = sphere.offset + total;
    if (spread_ == Spread::wide) return;
    for (std::size_t i = 0; i < vectors_.size(); ++i) vectors_[i] *= 2;
    for (int i = 0; i < given.height; ++i)
      for (int d = 0; d < 4 * quartets(); d += 4)
        lengths_[i] += vector_of(i)[d * kTile] * vector_of(i)[(d + 1) * kTile];
  }

  double scale() const { return scale_; }
  float place(double value, int d) const {
    return clamp((value - origin_[d]) * scale_, -kFarthest, kFarthest);
  }

  // `place` for the rows of a block. Returns whether they are finite.
  template <class T>
  bool place_rows(View<const T> rows, float* out) const {
    using V = Vec<T>;
    const V far = splat<V>(kFarthest);
    const T scale = scale_, *const end = rows.row(rows.height - 1) + dimensions_;
    V zeros{};
    for (int d = (dimensions_ - 1) / kCount<V> * kCount<V>; d >= 0; d -= kCount<V>) {
      // A float's distance from the origin is taken in two steps, so that nothing is rounded away.
      const V origin = load<V>(&origin_[d]), rest = sizeof(T) == 4 ? load<V>(&origin_rest_[d]) : V{};
      for (int i = 0; i < rows.height; ++i) {
        // Lanes past the row's end belong to the next row, which overwrites them.
        const T* const from = rows.row(i) + d;
        const V value = load_first<V>(from, min<std::ptrdiff_t>(end - from, kCount<V>));
        zeros += value - value;
        store(out + static_cast<std::size_t>(i) * dimensions_ + d,
              clamp((value - origin - rest) * scale, -far, far));
      }
    }
    return !any(zeros != 0);
  }

  // Coordinate d of the kBlock points to be decided, as `place` gives it.
  float* block(int d) const { return &block_[static_cast<std::size_t>(d) * kBlock]; }

  void decide(f32v (&values)[kGroups]) const {
    for (f32v& value : values) value = splat<f32v>(offset_);
    for (int first = 0; first < count_; first += kRun) {
      const int last = min(first + kRun, count_);
      switch (spread_) {
        case Spread::tight:
          add_kernels<Spread::tight>(first, last, values);
          break;
        case Spread::usual:
          add_kernels<Spread::usual>(first, last, values);
          break;
        case Spread::wide:
          add_kernels<Spread::wide>(first, last, values);
          break;
      }
    }
  }

 private:
  // The vectors of a tile are interleaved.
  float* vector_of(int i) const {
    return &vectors_[static_cast<std::size_t>(i - i % kTile) * dimensions_ + i % kTile];
  }

  // Of each four dimensions but the last few, two go by Winograd's identity
  // x0 v0 + x1 v1 = (x0 + v1)(x1 + v0) - x0 x1 - v0 v1. It trades a multiplication for two additions,
  // which AMD's processors do on units that would otherwise idle.
  int quartets() const { return kIsa == Isa::avx512 ? (dimensions_ - 1) / 4 : 0; }

  template <Spread S>
  IRISFAST_INLINE static f32v kernel(f32v power) {
    if (S == Spread::usual) return exp2_of_moderate(power);
    if (S == Spread::wide) return exp2(power);
    return power > -0.5f ? exp2_near_zero(power) : exp2(power) - 1;
  }

  template <Spread S>
  void add_kernels(int first, int last, f32v (&values)[kGroups]) const {
    constexpr bool kExpanded = S != Spread::wide;
    const float *const points = block(0), *const lengths = lengths_.data(), *const weights = weights_.data();
    f32v own[kGroups] = {}, sums[kGroups] = {};
    if (kExpanded) {
      for (int d = 0; d < dimensions_; ++d) {
        for (int g = 0; g < kGroups; ++g) {
          const f32v x = load<f32v>(block(d) + g * kStep);
          own[g] -= x * (d % 4 == 0 && d / 4 < quartets() ? x + load<f32v>(block(d + 1) + g * kStep) : x);
        }
      }
    }
    for (int i = first; i < last; i += kTile) {
      f32v powers[kTile][kGroups];
      for (int t = 0; t < kTile; ++t)
        for (int g = 0; g < kGroups; ++g) powers[t][g] = kExpanded ? own[g] - lengths[i + t] : f32v{};
      const float *tile = vector_of(i), *point = points;
      int remaining = dimensions_;
      for (int quartet = 0; kExpanded && quartet < quartets(); ++quartet) {
#pragma GCC unroll 4
        for (int g = 0; g < kGroups; ++g) {
          const auto x = [&](int d) { return load<f32v>(point + d * kBlock + g * kStep); };
#pragma GCC unroll 4
          for (int t = 0; t < kTile; ++t) {
            powers[t][g] += x(2) * tile[2 * kTile + t];
            powers[t][g] += x(3) * tile[3 * kTile + t];
            powers[t][g] += (x(0) + tile[kTile + t]) * (x(1) + tile[t]);
          }
        }
        tile += 4 * kTile, point += 4 * kBlock, remaining -= 4;
      }
      do {
        for (int t = 0; t < kTile; ++t) {
          const f32v v = splat<f32v>(tile[t]);
          for (int g = 0; g < kGroups; ++g) {
            const f32v x = load<f32v>(point + g * kStep);
            powers[t][g] += kExpanded ? x * v : -((x - v) * (x - v));
          }
        }
        tile += kTile, point += kBlock;
      } while (--remaining > 0);
#pragma GCC unroll 4
      for (int t = 0; t < kTile; ++t)
#pragma GCC unroll 4
        for (int g = 0; g < kGroups; ++g) sums[g] += weights[i + t] * kernel<S>(powers[t][g]);
    }
    for (int g = 0; g < kGroups; ++g) values[g] += sums[g];
  }

  int dimensions_, count_;
  double scale_;
  float offset_;
  Spread spread_;
  Buffer<double> origin_;
  Buffer<float> origin_rest_, vectors_, lengths_, weights_, block_;
};

template <class T>
bool decide_rows(const Sphere& sphere, View<const T> rows, float* out) {
  const Decider decider(sphere);
  const int dimensions = rows.width;
  // Rows are placed as they lie in memory, then turned into columns a square at a time.
  const Buffer<float> placed(static_cast<std::size_t>(kBlock) * dimensions + kStep, 0);
  for (int first = 0; first < rows.height; first += kBlock) {
    const int count = min(kBlock, rows.height - first);
    if (!decider.place_rows(rows.part(first, 0, count, dimensions), placed.data())) return false;
    for (int group = 0; group < kBlock; group += kStep) {
      for (int d = 0; d < dimensions; d += kStep) {
        f32v square[kStep];
        for (int i = 0; i < kStep; ++i)
          square[i] = load<f32v>(&placed[static_cast<std::size_t>(group + i) * dimensions + d]);
        transpose(square);
        for (int i = 0; i < min(kStep, dimensions - d); ++i) store(decider.block(d + i) + group, square[i]);
      }
    }
    f32v values[kGroups];
    decider.decide(values);
    for (int g = 0; g * kStep < count; ++g)
      store_first(out + first + g * kStep, values[g], count - g * kStep);
  }
  return true;
}

}  // namespace

template <>
bool svdd_decision<kIsa>(const Sphere& sphere, View<const float> rows, float* out) {
  return decide_rows(sphere, rows, out);
}

template <>
bool svdd_decision_of_doubles<kIsa>(const Sphere& sphere, View<const double> rows, float* out) {
  return decide_rows(sphere, rows, out);
}

template <>
void svdd_border_map<kIsa>(View<const std::uint8_t> image, int radius, View<const double> scaling,
                           const Sphere& sphere, View<float> out) {
  const Decider decider(sphere);
  const Plane<float> affine(scaling.height, kFeatures + 1);
  for (int d = 0; d < scaling.height; ++d) {
    for (int i = 0; i < kFeatures; ++i)
      affine(d, i) = clamp(scaling(d, i) * decider.scale(), -kLargestGain, kLargestGain);
    affine(d, kFeatures) = decider.place(0, d);
  }

  // A block may span rows, as those of a polar sheet are short.
  struct {
    float* to;
    int room;
  } pending[kGroups];
  int groups = 0;
  const auto flush = [&] {
    f32v values[kGroups];
    decider.decide(values);
    for (int g = 0; g < groups; ++g) store_first(pending[g].to, values[g], pending[g].room);
    groups = 0;
  };

  FeatureRows<true, 0> rows(image, radius);
  for (int y = 0; y < image.height; ++y) {
    rows.move_to(y);
    for (int x = 0; x < image.width; x += kStep) {
      f32v features[kFeatures];
      rows.read(x, features);
      for (int d = 0; d < scaling.height; ++d) {
        f32v coordinate = splat<f32v>(affine(d, kFeatures));
        for (int i = 0; i < kFeatures; ++i) coordinate += affine(d, i) * features[i];
        store(decider.block(d) + groups * kStep, coordinate);
      }
      pending[groups++] = {&out(y, x), image.width - x};
      if (groups == kGroups) flush();
    }
  }
  flush();
}

}  // namespace irisfast
