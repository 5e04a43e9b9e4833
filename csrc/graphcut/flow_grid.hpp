// A flow on a four-connected grid.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

// A plane holds the image's even columns and then its odd columns, so the two ends of any edge lie
// in the same lane of two vectors. Rows are padded to `pitch`, and each half has a row above and a
// row below. All padding is zero: it has no capacity, and so nothing needs a bounds check.
struct GridLayout {
  int height;
  int width;
  int pitch;
  int odd;  // from an even column to the column on its right

  IRISFAST_INLINE static GridLayout of(int height, int width, int lanes) {
    const int pitch = round_up((width + 1) / 2, lanes);
    return {height, width, pitch, (height + 2) * pitch};
  }
  IRISFAST_INLINE std::size_t plane_size() const { return 2 * static_cast<std::size_t>(odd); }
  IRISFAST_INLINE int right_of(int node) const { return node < odd ? node + odd : node - odd + 1; }
  IRISFAST_INLINE int left_of(int node) const { return right_of(node) - 1; }
};

// The edges from each pixel to its right neighbour, or to the one below.
template <class T>
struct Edges {
  T* capacity;
  T* flow;  // between -capacity and capacity
};

// `excess` is the cost of label 1 less that of label 0, less the flow that leaves the pixel. Any
// flow within the capacities keeps the minimum cuts; it is maximal once no positive excess can
// reach a negative one (a deficit).
template <class T>
struct FlowGrid : GridLayout {
  T* excess;
  Edges<T> right;
  Edges<T> down;
};

}  // namespace irisfast
