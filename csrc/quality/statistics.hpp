// The pixel statistics that the quality measures are made of.
#pragma once

#include "geometry/region.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// A value that has too few pixels behind it is NaN.
struct EyeStatistics {
  double pupil_grey, iris_grey, sclera_grey;  // medians
  double usable_pixels;
  double burnt_share;   // of the ring between the lids
  double entropy;       // bits, of the whole image
  double detail_power;  // mean square of a Laplacian of Gaussian over usable iris
};

template <Isa>
EyeStatistics eye_statistics(View<const std::uint8_t> image, Region region, Ellipse pupil, Ellipse iris,
                             Eyelids eyelids);

}  // namespace irisfast
