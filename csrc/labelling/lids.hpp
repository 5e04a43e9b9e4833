#pragma once

#include "labelling/levels.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// The parabolas that follow the strongest edges while hiding the most of what `labels` calls
// background or eyelash inside the limbus, and the least of what it calls iris or pupil.
template <Isa>
Eyelids find_lids(View<const std::uint8_t> image, View<const std::uint8_t> labels, const EyeLevels& eye);

}  // namespace irisfast
