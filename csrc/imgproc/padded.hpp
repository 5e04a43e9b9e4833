#pragma once

#include "core/plane.hpp"

namespace irisfast {

// A copy of an image whose edge pixels extend `margin` outwards. Any row may be read a whole
// vector past its margin.
class Padded {
 public:
  Padded(View<const std::uint8_t> image, int margin);

  IRISFAST_INLINE const std::uint8_t* at(int y, int x) const { return &pixels_(y + margin_, x + margin_); }
  IRISFAST_INLINE std::ptrdiff_t stride() const { return pixels_.stride; }
  IRISFAST_INLINE ~Padded() = default;

 private:
  int margin_;
  Plane<std::uint8_t> pixels_;
};

}  // namespace irisfast
