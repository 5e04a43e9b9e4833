// Exact maximum flow on a grid: relaxation, then push-relabel. For *.simd.cpp files only.
#pragma once

#include "graphcut/push_relabel.hpp"
#include "graphcut/relaxation.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

template <class T>
class MaxFlow {
 public:
  // All memory is one block, which the allocator can hand back whole for the next call.
  MaxFlow(int height, int width, int spare_planes)
      : spare_planes_(spare_planes), block_(lay_out(height, width, nullptr)) {
    lay_out(height, width, block_.data());
    for (int node = -grid().pitch; node < 2 * grid().odd - grid().pitch; ++node) distance_[node] = kUnreached;
  }

  // The caller fills in the excess and the capacities, and may point the flows at spare planes.
  FlowGrid<T>& grid() { return levels_[0]; }
  T* spare_plane(int index) const { return spare_ + index * levels_[0].plane_size(); }
  T* scratch_row() const { return rows_; }

  // After either of these the excess is negative at just the pixels on the sink's side.
  void solve() {
    const int deficits = count_deficits();
    for (int i = 1; i < depth_; ++i) coarsen(levels_[i - 1], levels_[i], rows_);
    clear_flow(levels_[depth_ - 1]);
    for (int i = depth_ - 1; i > 0; --i) {
      relax(levels_[i], kCoarseSweeps);
      refine(levels_[i], levels_[i - 1], rows_);
    }
    relax(grid(), kFineSweeps);
    const int seeds = find_seeds();
    // Where nearly all costs are equal, the ripples of the relaxation are more work than it saved.
    if (seeds > deficits) {
      withdraw_flow(grid());
      return finish_flow(grid(), distance_, nodes_, find_seeds());
    }
    finish(seeds);
  }

  // Starts from the flow that the grid holds, such as that of a similar problem.
  void solve_again() {
    for (int y = 0; y < grid().height; ++y) apply_flow(grid(), y);
    relax(grid(), kRepairSweeps);
    finish(find_seeds());
  }

 private:
  static constexpr int kCoarseSweeps = 10, kFineSweeps = 5, kRepairSweeps = 2;
  static constexpr int kFirstExtraSweeps = 16, kMostExtraSweeps = 128;
  // What push-relabel spends on a seed, in sweeps of one pixel.
  static constexpr std::int64_t kSeedCost = 15000;
  static constexpr int kCoarsestSide = 8;
  static constexpr int kMaxLevels = 28;

  // Returns the bytes needed. Given a block, it also places the arrays and zeroes their padding.
  std::size_t lay_out(int height, int width, char* block) {
    std::size_t used = 0;
    const auto take = [&]<class U>(U*& array, std::size_t count, int origin) {
      if (block) array = reinterpret_cast<U*>(block + used) + origin;
      used += round_up(count * sizeof(U), kWidestVector);
    };
    const auto take_planes = [&](T*& first, GridLayout layout, int count) {
      take(first, count * layout.plane_size(), layout.pitch);
      for (std::size_t half = 0; block && half < 2u * count; ++half) {
        T* const top = first + half * layout.odd;
        __builtin_memset(top - layout.pitch, 0, layout.pitch * sizeof(T));
        __builtin_memset(top + layout.height * layout.pitch, 0, layout.pitch * sizeof(T));
      }
    };
    for (depth_ = 0;; height = (height + 1) / 2, width = (width + 1) / 2) {
      FlowGrid<T>& level = levels_[depth_++];
      level = {GridLayout::of(height, width, kLanes<T>), nullptr, {}, {}};
      take_planes(level.excess, level, 1);
      take_planes(level.right.capacity, level, 1);
      take_planes(level.right.flow, level, 1);
      take_planes(level.down.capacity, level, 1);
      take_planes(level.down.flow, level, 1);
      if (max(height, width) <= kCoarsestSide) break;
    }
    take_planes(spare_, grid(), spare_planes_);
    take(rows_, 6 * grid().pitch + kLanes<T>, 0);
    take(distance_, grid().plane_size(), grid().pitch);
    take(nodes_, grid().plane_size(), 0);
    return used;
  }

  // Sweeps on for as long as that is cheaper than leaving the seeds to push-relabel, and helps.
  void finish(int seeds) {
    const std::int64_t pixels = std::int64_t{grid().height} * grid().width;
    for (int sweeps = kFirstExtraSweeps; sweeps <= kMostExtraSweeps && sweeps * pixels < kSeedCost * seeds;
         sweeps *= 2) {
      const int before = seeds;
      relax(grid(), sweeps);
      seeds = find_seeds();
      if (seeds > before - before / 4) break;
    }
    finish_flow(grid(), distance_, nodes_, seeds);
  }

  int count_deficits() const {
    const T* const excess = levels_[0].excess - levels_[0].pitch;
    int count = 0;
    for (std::size_t i = 0; i < levels_[0].plane_size(); ++i) count += excess[i] < 0;
    return count;
  }

  // Lists the deficits that a pixel without one can push to.
  int find_seeds() {
    using V = Vec<T>;
    const FlowGrid<T> grid = levels_[0];
    int seeds = 0;
    for (int y = 0; y < grid.height; ++y) {
      for_each_vector<T>(grid, y, [&](int node) {
        // The sign bit of each lane is the answer, which needs no comparisons.
        const auto feeds = [&](int from, Edges<T> edges, int edge, bool forwards) {
          const V flow = load<V>(edges.flow + edge);
          return ~load<V>(grid.excess + from) & ((forwards ? flow : -flow) - load<V>(edges.capacity + edge));
        };
        constexpr T kSign = static_cast<T>(std::uint64_t{1} << (8 * sizeof(T) - 1));
        V found = load<V>(grid.excess + node) & kSign;
        if (!any(found)) return;
        const int left = grid.left_of(node), up = node - grid.pitch;
        found &= feeds(left, grid.right, left, true) | feeds(grid.right_of(node), grid.right, node, false) |
                 feeds(up, grid.down, up, true) | feeds(node + grid.pitch, grid.down, node, false);
        if (!any(found)) return;
        for (int lane = 0; lane < kLanes<T>; ++lane) {
          nodes_[seeds] = node + lane;
          seeds += found[lane] != 0;
        }
      });
    }
    return seeds;
  }

  FlowGrid<T> levels_[kMaxLevels];
  int depth_ = 0;
  int spare_planes_;
  T* spare_ = nullptr;
  T* rows_ = nullptr;
  int* distance_ = nullptr;
  int* nodes_ = nullptr;
  Buffer<char> block_;
};

}  // namespace IRISFAST_ISA
}  // namespace irisfast
