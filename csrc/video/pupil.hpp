// Measures a pupil on one frame's own edges.
#pragma once

#include <optional>

#include "video/rim.hpp"

namespace irisfast {

struct MeasuredPupil {
  Ellipse ellipse;
  double shown;     // the share of the outline that lies on a clear edge
  double contrast;  // the usual step across that edge, in grey levels
};

// The pupil whose edge lies within about 0.4 radii of `guess`. Edges beyond `lids` are left out.
// The guess only says where to look. A partly hidden pupil is drawn towards the proportions of `shape`.
std::optional<MeasuredPupil> measure_pupil(View<const std::uint8_t> image, const Ellipse& guess,
                                           const Ellipse& shape, const Eyelids& lids, RimKind kind);

}  // namespace irisfast
