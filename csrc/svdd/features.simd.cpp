#include "svdd/feature_rows.hpp"

namespace irisfast {
namespace {

template <int Count, class Rows>
void write_planes(Rows& rows, int height, int width, float* out) {
  const std::size_t plane = static_cast<std::size_t>(height) * width;
  for (int y = 0; y < height; ++y, out += width) {
    rows.move_to(y);
    for (int next = 0; next < width; next += kLanes<float>) {
      const int x = max(0, min(next, width - kLanes<float>));  // the last vector overlaps its neighbour
      f32v values[Count];
      rows.read(x, values);
      for (int i = 0; i < Count; ++i) store_first(out + i * plane + x, values[i], width);
    }
  }
}

}  // namespace

template <>
void local_moments<kIsa>(View<const std::uint8_t> image, int radius, float* out) {
  with_known_radius(radius, [&]<int Known>() {
    MomentRows<Known> rows(image, radius);
    write_planes<kMoments>(rows, image.height, image.width, out);
  });
}

template <>
void border_features<kIsa>(View<const std::uint8_t> image, int radius, float* out) {
  with_known_radius(radius, [&]<int Known>() {
    FeatureRows<false, Known> rows(image, radius);
    write_planes<kFeatures>(rows, image.height, image.width, out);
  });
}

}  // namespace irisfast
