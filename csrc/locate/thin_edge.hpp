#pragma once

#include "core/plane.hpp"

namespace irisfast {

// An edge loses these shares of the rise across its ray, and of the rise just before or after it.
// So a lash or a lid at a slant does not pass for an outline, nor does a broad shadow.
inline constexpr float kAskew = 0.5f, kBroad = 0.6f;

// What an edge that darkens outwards takes away, beside the 1 that a clear edge gives.
inline constexpr float kWrongWay = 0.3f;

// From 0 to 1, and a half where what is left of the rise is `half`. However strong a slanted or a
// broad edge is, it stays well below 1.
template <class Floats>
IRISFAST_INLINE Floats thin_edge(Floats rise, Floats across, Floats beside, float half) {
  beside = beside > 0 ? beside : Floats{};
  Floats left = rise - kAskew * across - kBroad * beside;
  left = left > 0 ? left : Floats{};
  return left / (left + half + (across + beside) / 2);
}

}  // namespace irisfast
