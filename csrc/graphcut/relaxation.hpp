// Finds a nearly maximal flow with vector instructions. For *.simd.cpp files only.
//
// The flow that minimises the sum of squared excesses is maximal: it saturates every edge from a
// higher excess to a lower one. Over-relaxed sweeps approach it, from a start on a coarser grid.
#pragma once

#include "graphcut/split_rows.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

// Along `count` edges, moves 1 - 2^-Damping of the difference in excess, as capacity allows.
// A damping of 1 levels the two ends; more overshoots, which carries excess farther in a sweep.
template <int Damping, class T>
IRISFAST_INLINE void relax_edges(T* excess, Edges<T> edges, int from, int to, int count) {
  using V = Vec<T>;
  constexpr T kHalf = 1 << (Damping - 1);
  for (const int end = from + count; from < end; from += kLanes<T>, to += kLanes<T>) {
    const V tail = load<V>(excess + from), head = load<V>(excess + to), gap = tail - head;
    const V capacity = load<V>(edges.capacity + from), before = load<V>(edges.flow + from);
    const V after = clamp(before + gap - ((gap + kHalf) >> Damping), -capacity, capacity);
    store(edges.flow + from, after);
    store(excess + from, tail - (after - before));
    store(excess + to, head + (after - before));
  }
}

// Every edge once, in four classes whose edges share no pixel. Later classes trail by a few rows,
// so that all work on a row is done while it is in the cache.
template <int Damping, class T>
void sweep(const FlowGrid<T> grid) {
  const int pitch = grid.pitch, odd = grid.odd;
  const auto across = [&](int y, int from, int to) {
    const int rows = min(2, grid.height - y);
    relax_edges<Damping>(grid.excess, grid.right, y * pitch + from, y * pitch + to, rows * pitch);
  };
  const auto downwards = [&](int y) {
    if (y < 0 || y >= grid.height - 1) return;
    relax_edges<Damping>(grid.excess, grid.down, y * pitch, (y + 1) * pitch, pitch);
    relax_edges<Damping>(grid.excess, grid.down, y * pitch + odd, (y + 1) * pitch + odd, pitch);
  };
  for (int y = 0; y < grid.height + 4; y += 2) {
    if (y < grid.height) across(y, 0, odd);
    if (y >= 2 && y - 2 < grid.height) across(y - 2, odd, 1);
    downwards(y - 4);
    downwards(y - 5);
  }
}

// Overshooting sweeps first, then calmer ones.
template <class T>
void relax(const FlowGrid<T>& grid, int sweeps) {
  for (int left = sweeps; left > 0; --left) {
    left > 24   ? sweep<5>(grid)
    : left > 12 ? sweep<4>(grid)
    : left > 4  ? sweep<3>(grid)
    : left > 1  ? sweep<2>(grid)
                : sweep<1>(grid);
  }
}

template <class T>
IRISFAST_INLINE Vec<T> inflow(const FlowGrid<T>& grid, int node) {
  using V = Vec<T>;
  return load<V>(grid.right.flow + grid.left_of(node)) - load<V>(grid.right.flow + node) +
         load<V>(grid.down.flow + node - grid.pitch) - load<V>(grid.down.flow + node);
}

template <class T>
void clear_flow(const FlowGrid<T>& grid) {
  __builtin_memset(grid.right.flow - grid.pitch, 0, grid.plane_size() * sizeof(T));
  __builtin_memset(grid.down.flow - grid.pitch, 0, grid.plane_size() * sizeof(T));
}

// Brings row y's flow within its capacities and takes it out of the excess. Rows go top down.
template <class T>
void apply_flow(const FlowGrid<T> grid, int y) {
  using V = Vec<T>;
  const auto limit = [](Edges<T> edges, int node) {
    const V capacity = load<V>(edges.capacity + node);
    store(edges.flow + node, clamp(load<V>(edges.flow + node), -capacity, capacity));
  };
  for_each_vector<T>(grid, y, [&](int node) {
    limit(grid.right, node);
    limit(grid.down, node);
  });
  for_each_vector<T>(grid, y, [&](int node) {
    store(grid.excess + node, load<V>(grid.excess + node) + inflow(grid, node));
  });
}

// Returns to zero flow.
template <class T>
void withdraw_flow(const FlowGrid<T> grid) {
  for (int y = 0; y < grid.height; ++y) {
    for_each_vector<T>(grid, y, [&](int node) {
      store(grid.excess + node, load<Vec<T>>(grid.excess + node) - inflow(grid, node));
    });
  }
  clear_flow(grid);
}

// Contracts each 2x2 block to a pixel. Everything is quartered, to keep the range of the values.
// Between two blocks' centres lie three pairs of edges, and the narrowest sets the capacity: the
// middle pair alone would miss a thin wall, and send flow through it.
template <class T>
void coarsen(const FlowGrid<T> fine, const FlowGrid<T> coarse, T* row) {
  using V = Vec<T>;
  const int odd = fine.odd, below = fine.pitch;
  __builtin_memset(row, 0, 2 * coarse.pitch * sizeof(T));
  for (int y = 0; y < coarse.height; ++y) {
    const auto contract = [&](T* plane, auto block) {
      for (int i = 0; i < fine.pitch; i += kLanes<T>) store(row + i, (block(2 * y * below + i) + 2) >> 2);
      split_row(row, coarse, plane, y);
    };
    const auto pair = [](const T* first, int second) { return load<V>(first) + load<V>(first + second); };
    contract(coarse.excess,
             [&](int node) { return pair(fine.excess + node, odd) + pair(fine.excess + node + below, odd); });
    contract(coarse.right.capacity, [&](int node) {
      const T* const edges = fine.right.capacity + node;
      return min(min(pair(edges, below), pair(edges + odd, below)), pair(edges + 1, below));
    });
    contract(coarse.down.capacity, [&](int node) {
      if (y == coarse.height - 1) return V{};
      const T* const edges = fine.down.capacity + node;
      return min(min(pair(edges, odd), pair(edges + below, odd)), pair(edges + 2 * below, odd));
    });
  }
}

// Interpolates the coarse flow linearly along its own direction. `rows` is scratch for three rows.
template <class T>
void refine(const FlowGrid<T> coarse, const FlowGrid<T> fine, T* rows) {
  using V = Vec<T>;
  T* const above = rows;
  T* const below = above + 2 * coarse.pitch;
  T* const across = below + 2 * coarse.pitch + kLanes<T>;
  across[-1] = 0;
  for (int y = 0; y < fine.height; ++y) {
    if (y % 2 == 0) {
      merge_row(coarse.right.flow, y / 2, coarse, across);
      merge_row(coarse.down.flow, y / 2 - 1, coarse, above);
      merge_row(coarse.down.flow, y / 2, coarse, below);
    }
    const T* const other = y % 2 ? below : above;
    for (int i = 0, node = y * fine.pitch; i < fine.pitch; i += kLanes<T>, node += kLanes<T>) {
      const V out = load<V>(across + i), down = load<V>(below + i) + load<V>(other + i);
      store(fine.right.flow + node, out + load<V>(across + i - 1));
      store(fine.right.flow + node + fine.odd, out + out);
      store(fine.down.flow + node, down);
      store(fine.down.flow + node + fine.odd, down);
    }
    apply_flow(fine, y);
  }
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
