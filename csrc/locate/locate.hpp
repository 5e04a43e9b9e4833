#pragma once

#include <optional>

#include "geometry/shapes.hpp"

namespace irisfast {

// A whole picture is searched at about this many pixels, less the glints that are narrower than this.
inline constexpr int kWholeArea = 192 * 144, kWholeGlintSide = 7;

struct RoughEye {
  Ellipse pupil, iris;  // upright, and good to about a twentieth of the iris radius
};

// The most eye-like pair of nested dark discs, at any scale. Nothing if the image is flat or too narrow.
std::optional<RoughEye> locate_eye(View<const std::uint8_t> image);

}  // namespace irisfast
