#include "circles/integro_differential.hpp"

#include "imgproc/padded.hpp"
#include "imgproc/resample.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::uint8_t;

constexpr int kOctaveStart = 5;  // radii up to twice this are searched before the image is halved
constexpr int kFullWeight = 5;   // kContourRays * 255 * kFullWeight fits 16 bits

int nearest(double value) { return static_cast<int>(__builtin_floor(value + 0.5)); }

void respond(const Padded& image, int radius, ContourOptions options, View<float> out) {
  struct {
    std::ptrdiff_t inner, outer;
    std::int16_t weight;
  } rays[kContourRays];
  int count = 0, total = 0;
  for (int i = 0; i < kContourRays; ++i) {
    const double turn = 2 * kPi * (i + 0.5) / kContourRays, cos = __builtin_cos(turn),
                 sin = __builtin_sin(turn);
    const auto offset = [&](int r) { return nearest(r * sin) * image.stride() + nearest(r * cos); };
    const std::int16_t weight = nearest(kFullWeight * (1 - options.side_bias * sin * sin));
    if (weight > 0) rays[count++] = {offset(radius - 1), offset(radius + 1), weight};
    total += weight;
  }
  const i16v limit = splat<i16v>(options.limit);
  const Buffer<std::int16_t> totals(out.width);
  const float per_weight = 1.0f / total;
  for (int y = 0; y < out.height; ++y) {
    for (int x = 0; x < out.width; x += kCount<i16v>) {
      const uint8_t* const centre = image.at(y, x);
      i16v sums{};
      for (int i = 0; i < count; ++i) {
        const i16v rise = load<i16v>(centre + rays[i].outer) - load<i16v>(centre + rays[i].inner);
        sums += clamp(rise, -limit, limit) * rays[i].weight;
      }
      store(&totals[x], sums);
    }
    for (int x = 0; x < out.width; x += kLanes<float>) {
      store_first(&out(y, x), load<f32v>(&totals[x]) * per_weight, out.width - x);
    }
  }
}

void search_octave(View<const uint8_t> image, int scale, CircleSearch search, ContourOptions options,
                   BestCircles& best) {
  const int first = max(nearest(search.min_radius / scale), scale == 1 ? 1 : kOctaveStart);
  const int last = nearest(search.max_radius / scale), end = min(last + 1, 2 * kOctaveStart);
  if (first < end) {
    const Padded padded(image, end);
    const Plane<float> bordered(image.height + 2, image.width + 2 + kLanes<float>, 0);
    const View<float> scores = bordered.part(1, 1, image.height, image.width);
    for (int radius = first; radius < end; ++radius) {
      respond(padded, radius, options, scores);
      offer_peaks<kIsa>(scores, (scale - 1) / 2.0f, scale, radius * scale, 1, best);
    }
  }
  if (last < end) return;
  const Plane<uint8_t> half((image.height + 1) / 2, (image.width + 1) / 2);
  resample<kIsa>(image, {0.5, 0.5, 2}, half);
  search_octave(half, 2 * scale, search, options, best);
}

}  // namespace

template <>
void integro_differential<kIsa>(View<const uint8_t> image, int radius, ContourOptions options,
                                View<float> out) {
  respond(Padded(image, radius + 1), radius, options, out);
}

template <>
BestCircles integro_differential_circles<kIsa>(View<const uint8_t> image, CircleSearch search,
                                               ContourOptions options) {
  BestCircles best(search.count);
  search_octave(image, 1, search, options, best);
  return best;
}

}  // namespace irisfast
