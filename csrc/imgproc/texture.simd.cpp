#include "imgproc/texture.hpp"

#include "imgproc/covariance_rows.hpp"

namespace irisfast {
namespace {

// Correlates with a square of weights in O(radius) a pixel, where the weights are constant over
// regions. Each column of the square differs from the one before in a few places, so its sums come
// from that column's sums and those few rows. The result is the sum of the columns, shifted.
class RingFilter {
 public:
  RingFilter(View<const float> weights, int width)
      : side_(weights.width),
        reach_(side_ / 2),
        width_(width),
        margin_(round_up(reach_, kLanes<float>)),
        rows_(2 * side_ + 1, width + 2 * margin_ + kBlock, 0.0f),
        changes_(side_ * side_),
        columns_(side_),
        taps_(side_ + 1),
        window_(side_) {
    for (int column = 0, count = 0; column < side_; ++column) {
      const int twin = side_ - 1 - column;
      bool repeats = twin < column;
      for (int i = 0; i < side_; ++i) repeats = repeats && weights(i, column) == weights(i, twin);
      const int first = count;
      for (int i = 0; i < side_ && !repeats; ++i) {
        const float change = weights(i, column) - (column ? weights(i, column - 1) : 0.0f);
        if (change != 0) changes_[count++] = {i, change};
      }
      float* const sums = repeats                    ? columns_[twin].sums
                          : column && count == first ? columns_[column - 1].sums
                                                     : rows_.row(side_ + column);
      columns_[column] = {sums, first, count};
    }
  }

  // produce(y, row) writes the input's rows in order, and may run a vector past their end.
  // consume(y, row) gets the result's.
  template <class Produce, class Consume>
  void run(int height, Produce produce, Consume consume) {
    float* const result = rows_.row(2 * side_);
    for (int y = 0, produced = 0; y < height; ++y) {
      for (; produced < min(height, y + reach_ + 1); ++produced) {
        float* const row = rows_.row(produced % side_) + margin_;
        produce(produced, row);
        mirror_ends(row, width_, reach_);
      }
      for (int i = 0; i < side_; ++i) window_[i] = rows_.row(mirrored(y + i - reach_, height) % side_);
      for (int column = 0; column < side_; ++column) sum_column(column);
      for (int column = 0; column < side_; ++column)
        taps_[column] = {columns_[column].sums + margin_ + column - reach_, 1};
      sum_taps(side_, width_, result);
      consume(y, result);
    }
  }

 private:
  static constexpr int kUnroll = 4, kBlock = kUnroll * kLanes<float>;

  struct Change {
    int row;
    float weight;
  };
  struct Column {
    float* sums;
    int first, end;  // in changes_
  };
  struct Tap {
    const float* from;
    float weight;
  };

  void sum_column(int index) {
    const Column column = columns_[index];
    if (column.first == column.end) return;
    int count = 0;
    if (index > 0) taps_[count++] = {columns_[index - 1].sums, 1};
    for (int i = column.first; i < column.end; ++i)
      taps_[count++] = {window_[changes_[i].row], changes_[i].weight};
    sum_taps(count, margin_ + width_ + reach_, column.sums);
  }

  void sum_taps(int count, int length, float* out) const {
    const Tap* const taps = taps_.data();
    for (int x = 0; x < length; x += kBlock) {
      f32v sums[kUnroll] = {};
      for (int i = 0; i < count; ++i) {
        for (int k = 0; k < kUnroll; ++k)
          sums[k] += taps[i].weight * load<f32v>(taps[i].from + x + k * kLanes<float>);
      }
      for (int k = 0; k < kUnroll; ++k) store(out + x + k * kLanes<float>, sums[k]);
    }
  }

  int side_, reach_, width_, margin_;
  Plane<float> rows_;  // the input's last rows, each column's sums, and the result
  Buffer<Change> changes_;
  Buffer<Column> columns_;
  Buffer<Tap> taps_;
  Buffer<const float*> window_;
};

}  // namespace

template <>
void gradient_magnitude<kIsa>(View<const std::uint8_t> image, View<float> out) {
  GradientRows gradients(image, 1);
  for (int y = 0; y < image.height; ++y) {
    const float* const row = gradients.row(y);
    for (int x = 0; x < image.width; x += kLanes<float>)
      store_first(&out(y, x), gradients.magnitude(row + x), image.width - x);
  }
}

template <>
void gradient_covariance<kIsa>(View<const std::uint8_t> image, int window, View<float> xx, View<float> xy,
                               View<float> yy) {
  CovarianceRows rows(image, window);
  for (int y = 0; y < image.height; ++y) {
    rows.for_row(y, [=](int x, Covariance sums) {
      store_first(&xx(y, x), sums.xx, image.width - x);
      store_first(&xy(y, x), sums.xy, image.width - x);
      store_first(&yy(y, x), sums.yy, image.width - x);
    });
  }
}

template <>
void min_eigenvalue<kIsa>(View<const std::uint8_t> image, int window, View<float> out) {
  CovarianceRows rows(image, window);
  for (int y = 0; y < image.height; ++y) {
    rows.for_row(y, [row = out.row(y), width = out.width](int x, Covariance sums) {
      store_first(row + x, sums.min_eigenvalue(), width - x);
    });
  }
}

template <>
void ring_histogram<kIsa>(View<const float> values, View<const float> weights, View<float> out) {
  const std::size_t bytes = values.width * sizeof(float);
  RingFilter(weights, values.width)
      .run(
          values.height, [&](int y, float* row) { __builtin_memcpy(row, values.row(y), bytes); },
          [&](int y, const float* row) { __builtin_memcpy(out.row(y), row, bytes); });
}

template <>
void texture_map<kIsa>(View<const std::uint8_t> image, int window, float threshold, View<const float> weights,
                       bool normalize, View<float> out) {
  CovarianceRows rows(image, window);
  const auto score = [&](int y, float* row) {
    rows.for_row(y, [&rows, row, threshold, gradient = rows.gradients.row(y)](int x, Covariance sums) {
      const f32v feature = sums.min_eigenvalue();
      store(row + x, rows.gradients.magnitude(gradient + x) + (feature > threshold ? feature : f32v{}));
    });
  };
  f32v peaks{};
  const auto keep = [&](int y, const float* row) {
    f32v most = peaks;
    for (int x = 0; x < out.width; x += kLanes<float>) {
      // Differences of weights can round to just under zero.
      const f32v sums = max(load_first<f32v>(row + x, out.width - x), f32v{});
      most = max(most, sums);
      store_first(&out(y, x), sums, out.width - x);
    }
    peaks = most;
  };
  RingFilter(weights, image.width).run(image.height, score, keep);

  float peak = 0;
  for (int lane = 0; lane < kLanes<float>; ++lane) peak = max(peak, peaks[lane]);
  if (!normalize || peak == 0) return;
  for (int y = 0; y < out.height; ++y) {
    for (int x = 0; x < out.width; ++x) out(y, x) /= peak;
  }
}

}  // namespace irisfast
