// The grey levels of pupil, iris and background.
#pragma once

#include <array>
#include <vector>

#include "geometry/shapes.hpp"

namespace irisfast {

using Histogram = std::array<int, 256>;

Histogram histogram_of(View<const std::uint8_t> image);

struct HistogramPeak {
  int level;
  double height;
};

// The local maxima of a histogram smoothed by a Gaussian, darkest first.
std::vector<HistogramPeak> histogram_peaks(const Histogram& counts, double sigma);

inline constexpr int kIrisRings = 3;
inline constexpr float kRingWidth = 0.8f / kIrisRings;  // as a share of the iris's width

// What an eye with these outlines should look like. Left and right are measured apart, because the
// light is seldom even.
struct EyeLevels {
  Ellipse pupil, iris;
  float pupil_level;
  float iris_levels[2][kIrisRings];  // left and right, from the pupil outwards
  float outside_levels[2];           // just beyond the limbus
  float spread;                      // of the iris about its levels
  float contrast;                    // from the pupil to the brightest level, and at least a few greys
};

// Each level is the highest histogram peak of its zone. The zones keep to the sides, away from the lids.
EyeLevels measure_levels(View<const std::uint8_t> image, const Ellipse& pupil, const Ellipse& iris);

}  // namespace irisfast
