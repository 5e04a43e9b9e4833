#pragma once

#include <cstdint>

namespace irisfast {

// The values of Segmentation.labels.
enum Label : std::uint8_t { kBackground, kIris, kPupil, kEyelash, kSpecular };

}  // namespace irisfast
