// Reads places and boundary points off the networks' maps, which hold log odds.
#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "network/maps.hpp"

namespace irisfast {

// The locator's planes. Offsets are in radii, and the radius is in cells.
enum CellPlane { kScore, kOffsetX, kOffsetY, kLogRadius, kCellPlanes };

// In the locator's cells. `score` is log odds.
struct Candidate {
  double x, y, radius, score;
};

// The best `count` irises that lie apart and score at least `least`, from the locator's planes. Each is the
// mean of what the cells around its peak say.
std::vector<Candidate> find_candidates(const View<const float> (&cells)[kCellPlanes], int count,
                                       double least);

// The pupil, the limbus and the lids, in cells. Each ellipse is fitted to where `rays` rays from the
// middle of its map's blob leave it. Nothing unless they are a pupil within an iris.
std::optional<std::tuple<Ellipse, Ellipse, Eyelids>> fit_outlines(EyeMaps maps, int rays);

// The pupil refitted to the image's own edges, along `rays` rays between the lids.
Ellipse snap_pupil(View<const std::uint8_t> image, const Ellipse& pupil, const Ellipse& iris,
                   const Eyelids& lids, int rays);

}  // namespace irisfast
