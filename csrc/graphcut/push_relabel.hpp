#pragma once

#include <limits>

#include "graphcut/flow_grid.hpp"

namespace irisfast {

inline constexpr int kUnreached = std::numeric_limits<int>::max();

// Makes the flow maximal, and then the excess negative at just the pixels that can reach a deficit.
// `nodes` has room for every pixel and starts with `seeds` entries: the deficits that a pixel
// without one can push to. `distance` is a plane of kUnreached, and is left so.
template <class T>
void finish_flow(const FlowGrid<T>& grid, int* distance, int* nodes, int seeds);

}  // namespace irisfast
