#include "graphcut/potts.hpp"

#include "graphcut/fixed_point.hpp"
#include "graphcut/max_flow.hpp"

namespace irisfast {
namespace {

using std::int32_t;
using std::uint8_t;

const int32_t* cost_row(const PottsEnergy& energy, int y) {
  return energy.costs + static_cast<std::ptrdiff_t>(y) * energy.width * energy.labels;
}

template <class T, class Label>
void write_labels(const T* plane, GridLayout layout, T* __restrict row, View<uint8_t> labels, Label label) {
  for (int y = 0; y < layout.height; ++y) {
    merge_row(plane, y, layout, row);
    uint8_t* __restrict const out = labels.row(y);
    for (int x = 0; x < layout.width; ++x) out[x] = static_cast<uint8_t>(label(row[x]));
  }
}

template <class T>
void cut(const PottsEnergy& energy, FixedPoint<T> scale, View<uint8_t> labels) {
  MaxFlow<T> solver(energy.height, energy.width, 0);
  const FlowGrid<T> grid = solver.grid();
  T* const row = solver.scratch_row();
  scale.load_weights(energy.right, grid, grid.right.capacity, row);
  scale.load_weights(energy.down, grid, grid.down.capacity, row);
  for (int y = 0; y < grid.height; ++y) {
    fill_row(grid, grid.excess, y, row, grid.width, [scale, costs = cost_row(energy, y)](std::ptrdiff_t x) {
      const int32_t zero = costs[2 * x], one = costs[2 * x + 1];
      return scale.cost(one, min(zero, one)) - scale.cost(zero, min(zero, one));
    });
  }
  solver.solve();
  write_labels(grid.excess, grid, row, labels, [](T excess) { return excess < 0; });
}

// A row for each label, and last the cheapest cost of each pixel. A constant number of labels lets
// the compiler vectorise the strided loads.
template <int Count>
void separate_costs(const int32_t* __restrict costs, int labels, View<int32_t> rows) {
  const std::ptrdiff_t count = Count ? Count : labels;
  for (int label = 0; label < count; ++label) {
    int32_t* __restrict const own = rows.row(label);
    int32_t* __restrict const cheapest = rows.row(labels);
    for (int x = 0; x < rows.width; ++x) own[x] = costs[x * count + label];
    for (int x = 0; x < rows.width; ++x) cheapest[x] = label ? min(cheapest[x], own[x]) : own[x];
  }
}

// Boykov, Veksler and Zabih's swap moves. Each is a minimum cut over the pixels of two labels: an
// edge to a third label costs the same either way, and drops out.
template <class T>
class SwapMoves {
 public:
  SwapMoves(const PottsEnergy& energy, FixedPoint<T> scale, View<const uint8_t> start)
      : count_(energy.labels),
        solver_(energy.height, energy.width, kCostPlanes + count_ + 2 * kept_flows(count_)) {
    const GridLayout layout = solver_.grid();
    T* const row = solver_.scratch_row();
    scale.load_weights(energy.right, layout, solver_.spare_plane(kRightWeights), row);
    scale.load_weights(energy.down, layout, solver_.spare_plane(kDownWeights), row);
    for (int y = 0; y < layout.height; ++y) {
      fill_row(layout, solver_.spare_plane(kLabels), y, row, layout.width,
               [from = start.row(y)](int x) { return from[x]; });
    }
    count_ == 3   ? load_costs<3>(energy, scale)
    : count_ == 4 ? load_costs<4>(energy, scale)
                  : load_costs<0>(energy, scale);
  }

  // A move that leaves the energy as it is can only lower labels, so this ends.
  void run() {
    // For each label the pixels that it has gained or lost, and for each pair their sum at its last move.
    const Buffer<std::int64_t> turnover(count_, 0), seen(pairs(count_), -1);
    for (bool settled = false; !settled;) {
      settled = true;
      for (int alpha = 0, pair = 0; alpha < count_; ++alpha) {
        for (int beta = alpha + 1; beta < count_; ++beta, ++pair) {
          std::int64_t& last = seen[pair];
          const std::int64_t since = turnover[alpha] + turnover[beta] - last;
          if (since == 0) continue;
          const std::int64_t pixels = std::int64_t{solver_.grid().height} * solver_.grid().width;
          const bool reuse = count_ <= kMostLabelsReused && last >= 0 && since * kReuseRatio < pixels;
          const int changed = move(alpha, beta, pair, reuse);
          turnover[alpha] += changed;
          turnover[beta] += changed;
          last = turnover[alpha] + turnover[beta];
          settled &= changed == 0;
        }
      }
    }
  }

  void write(View<uint8_t> labels) {
    write_labels(solver_.spare_plane(kLabels), solver_.grid(), solver_.scratch_row(), labels,
                 [](T label) { return label; });
  }

 private:
  using V = Vec<T>;
  // After the costs come two planes of flow for each pair of labels.
  enum Spare { kRightWeights, kDownWeights, kLabels, kCostPlanes };
  // A pair's last flow is a good start if under one pixel in this many has changed since.
  static constexpr int kReuseRatio = 50;
  // With more labels, a flow for each pair would take far more memory than the costs.
  static constexpr int kMostLabelsReused = 6;

  static int pairs(int labels) { return labels * (labels - 1) / 2; }
  static int kept_flows(int labels) { return labels <= kMostLabelsReused ? pairs(labels) : 1; }

  template <int Count>
  void load_costs(const PottsEnergy& energy, FixedPoint<T> scale) {
    const GridLayout layout = solver_.grid();
    const Plane<int32_t> planar(count_ + 1, layout.width);
    const int32_t* const cheapest = planar.row(count_);
    for (int y = 0; y < layout.height; ++y) {
      separate_costs<Count>(cost_row(energy, y), count_, planar);
      for (int label = 0; label < count_; ++label) {
        fill_row(layout, solver_.spare_plane(kCostPlanes + label), y, solver_.scratch_row(), layout.width,
                 [=, own = planar.row(label)](int x) { return scale.cost(own[x], cheapest[x]); });
      }
    }
  }

  // Returns the number of pixels that changed.
  int move(int alpha, int beta, int pair, bool reuse_flow) {
    const int flows = kCostPlanes + count_ + 2 * (pair % kept_flows(count_));
    solver_.grid().right.flow = solver_.spare_plane(flows);
    solver_.grid().down.flow = solver_.spare_plane(flows + 1);

    const FlowGrid<T> grid = solver_.grid();
    T* const labels = solver_.spare_plane(kLabels);
    const T* const right = solver_.spare_plane(kRightWeights);
    const T* const down = solver_.spare_plane(kDownWeights);
    const T* const alpha_costs = solver_.spare_plane(kCostPlanes + alpha);
    const T* const beta_costs = solver_.spare_plane(kCostPlanes + beta);
    const V alphas = splat<V>(static_cast<T>(alpha)), betas = splat<V>(static_cast<T>(beta));
    const auto if_moving = [=](int node, V value, V otherwise) {
      const V label = load<V>(labels + node);
      return (label == betas ? alphas : label) == alphas ? value : otherwise;
    };
    for (int y = 0; y < grid.height; ++y) {
      for_each_vector<T>(grid, y, [&](int node) {
        store(grid.excess + node,
              if_moving(node, load<V>(beta_costs + node) - load<V>(alpha_costs + node), V{}));
        store(grid.right.capacity + node,
              if_moving(node, if_moving(grid.right_of(node), load<V>(right + node), V{}), V{}));
        store(grid.down.capacity + node,
              if_moving(node, if_moving(node + grid.pitch, load<V>(down + node), V{}), V{}));
      });
    }
    reuse_flow ? solver_.solve_again() : solver_.solve();

    int changed = 0;
    for (int y = 0; y < grid.height; ++y) {
      for_each_vector<T>(grid, y, [&](int node) {
        const V before = load<V>(labels + node);
        const V after = if_moving(node, load<V>(grid.excess + node) < 0 ? betas : alphas, before);
        if (!any(after ^ before)) return;
        changed -= static_cast<int>(sum(after != before));
        store(labels + node, after);
      });
    }
    return changed;
  }

  int count_;
  MaxFlow<T> solver_;
};

}  // namespace

template <>
int32_t largest_weight<kIsa>(const PottsEnergy& energy) {
  // Read as unsigned, a negative weight is larger than any other.
  const auto largest = [](View<const int32_t> weights) {
    std::uint32_t most = 0;
    for (int y = 0; y < weights.height; ++y) {
      for (int x = 0; x < weights.width; ++x) most = max<std::uint32_t>(most, weights(y, x));
    }
    return most;
  };
  return static_cast<int32_t>(max(largest(energy.right), largest(energy.down)));
}

template <>
std::int64_t energy_of<kIsa>(const PottsEnergy& energy, View<const uint8_t> labels) {
  std::int64_t total = 0;
  const auto add_edges = [&](const int32_t* weights, const uint8_t* tails, const uint8_t* heads, int count) {
    for (int x = 0; x < count; ++x) total += weights[x] & -int32_t{tails[x] != heads[x]};
  };
  for (int y = 0; y < energy.height; ++y) {
    const uint8_t* const row = labels.row(y);
    const int32_t* const costs = cost_row(energy, y);
    for (std::ptrdiff_t x = 0; x < energy.width; ++x) total += costs[x * energy.labels + row[x]];
    add_edges(energy.right.row(y), row, row + 1, energy.width - 1);
    if (y > 0) add_edges(energy.down.row(y - 1), labels.row(y - 1), row, energy.width);
  }
  return total;
}

template <>
void min_cut<kIsa>(const PottsEnergy& energy, int32_t max_weight, View<uint8_t> labels) {
  with_narrowest_lanes(max_weight, [&](auto scale) { cut(energy, scale, labels); });
}

template <>
void alpha_beta_swap<kIsa>(const PottsEnergy& energy, int32_t max_weight, View<uint8_t> labels) {
  with_narrowest_lanes(max_weight, [&](auto scale) {
    SwapMoves moves(energy, scale, labels);
    moves.run();
    moves.write(labels);
  });
}

}  // namespace irisfast
