// A small picture at several scales, in which discs of any size can be scored.
#pragma once

#include <optional>
#include <vector>

#include "geometry/shapes.hpp"
#include "locate/outline.hpp"

namespace irisfast {

class DiscPyramid {
 public:
  // `even` is a picture from even_view.
  explicit DiscPyramid(View<const std::uint8_t> even);

  // The radii that can be scored, rising. A radius is named by its index here.
  const std::vector<double>& radii() const { return radii_; }

  // The best dark disc of a radius anywhere, as a pupil and as a limbus.
  struct Best {
    Disc pupil, limbus;
  };
  Best best(std::size_t radius) const;

  // The best disc whose centre is within about `reach` of `around`'s, the nearer the better.
  std::optional<Disc> best_near(std::size_t radius, Boundary kind, const Disc& around, double reach) const;

  // The best upright ellipses near a disc, found at a finer level than it was.
  SqueezedOutlines refine(const Disc& disc, Boundary kind) const;

 private:
  struct Level {
    explicit Level(Plane<float> picture);
    Plane<float> tone;
    Plane<std::int16_t> shade;  // the tone about each pixel, in 64ths
    Plane<std::uint8_t> evidence;
  };
  struct Size {
    std::size_t level;
    SpokeOffsets circle;
  };

  // Leaves the scores of a rectangle of centres at the top left of pupil_ and limbus_.
  DiscScores score(std::size_t radius, int top, int left, int rows, int columns) const;
  Disc disc(std::size_t radius, double y, double x, double score) const;

  Plane<std::int16_t> pupil_, limbus_;
  std::vector<Level> levels_;
  std::vector<Size> sizes_;
  std::vector<double> radii_;
};

}  // namespace irisfast
