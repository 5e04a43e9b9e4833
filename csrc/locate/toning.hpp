#pragma once

#include <optional>

#include "core/plane.hpp"

namespace irisfast {

// The picture without its glints, on a curve that gives dark edges their due whatever the exposure.
// It runs from 0 to about 1. Nothing if the picture is flat.
std::optional<Plane<float>> toned(View<const std::uint8_t> picture);

}  // namespace irisfast
