#pragma once

#include <array>

#include "core/plane.hpp"

namespace irisfast {

// Of a picture's pixels, this share are darker than what counts as its white.
inline constexpr double kWhiteShare = 0.98;

// The grey level above a given share of the pixels of an image's grey opening.
class GreyLevels {
 public:
  explicit GreyLevels(View<const std::uint8_t> opened);
  int operator()(double share) const;

 private:
  std::array<int, 256> darker_{};
};

// Makes pictures from different cameras alike. `opened` is the image's grey opening, which has no
// glints. Peaks that stand well above it sink back to it; faint texture stays. The greys are then
// stretched over the whole range, and bent so that their median moves towards the middle.
void even_tones(View<const std::uint8_t> image, View<const std::uint8_t> opened, View<std::uint8_t> out);

}  // namespace irisfast
