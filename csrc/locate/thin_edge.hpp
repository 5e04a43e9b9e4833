#pragma once

#include "core/plane.hpp"

namespace irisfast {

// An edge loses these shares of the rise across its ray, and of the rise just before or after it.
// So a lash or a lid at a slant does not pass for an outline, nor does a broad shadow.
inline constexpr float kAskew = 0.5f, kBroad = 0.6f;

// What an edge that darkens outwards takes away, beside the 1 that a clear edge gives.
inline constexpr float kWrongWay = 0.3f;

// From 0 to 1, and a half where what is left of the rise is `half`.
IRISFAST_INLINE float thin_edge(float rise, float across, float beside, float half) {
  const float left = rise - kAskew * across - kBroad * (beside > 0 ? beside : 0);
  return left > 0 ? left / (left + half) : 0;
}

}  // namespace irisfast
