#pragma once

#include <optional>

#include "core/plane.hpp"

namespace irisfast {

struct Toned {
  Plane<float> tone;
  Plane<std::uint8_t> patched;  // 1 where a glint or its halo was
};

// The picture without its glints, on a curve that gives dark edges their due whatever the exposure.
// The tone runs from 0 to about 1. Nothing if the picture is flat.
std::optional<Toned> toned(View<const std::uint8_t> picture);

}  // namespace irisfast
