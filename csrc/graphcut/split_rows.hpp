// Moves rows in and out of a GridLayout. For *.simd.cpp files only.
#pragma once

#include "graphcut/flow_grid.hpp"
#include "simd/vec.hpp"

namespace irisfast {
inline namespace IRISFAST_ISA {

template <int Parity>
struct EverySecond {
  static constexpr int lane(int i) { return 2 * i + Parity; }
};

// `row` has 2 * pitch values in their natural order.
template <class T>
void split_row(const T* row, GridLayout layout, T* plane, int y) {
  using V = Vec<T>;
  T* const even = plane + y * layout.pitch;
  for (int i = 0; i < layout.pitch; i += kLanes<T>) {
    const V low = load<V>(row + 2 * i), high = load<V>(row + 2 * i + kLanes<T>);
    store(even + i, shuffle<EverySecond<0>>(low, high));
    store(even + layout.odd + i, shuffle<EverySecond<1>>(low, high));
  }
}

template <class T>
void merge_row(const T* plane, int y, GridLayout layout, T* row) {
  using V = Vec<T>;
  const T* const even = plane + y * layout.pitch;
  for (int i = 0; i < layout.pitch; i += kLanes<T>) {
    const V evens = load<V>(even + i), odds = load<V>(even + layout.odd + i);
    store(row + 2 * i, interleave<0>(evens, odds));
    store(row + 2 * i + kLanes<T>, interleave<1>(evens, odds));
  }
}

// Sets row y of `plane` to value(x) for x < count and to zero beyond. `row` is scratch.
template <class T, class Value>
IRISFAST_INLINE void fill_row(GridLayout layout, T* plane, int y, T* __restrict row, int count, Value value) {
  for (int x = 0; x < count; ++x) row[x] = static_cast<T>(value(x));
  __builtin_memset(row + count, 0, (2 * layout.pitch - count) * sizeof(T));
  split_row(row, layout, plane, y);
}

// Calls visit(node) at the first node of each vector of row y.
template <class T, class Visit>
IRISFAST_INLINE void for_each_vector(GridLayout layout, int y, Visit visit) {
  for (int first = y * layout.pitch, half = 0; half < 2; ++half, first += layout.odd) {
    for (int node = first; node < first + layout.pitch; node += kLanes<T>) visit(node);
  }
}

}  // namespace IRISFAST_ISA
}  // namespace irisfast
