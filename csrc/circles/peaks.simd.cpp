#include "circles/peaks.hpp"

#include "simd/lanes.hpp"

namespace irisfast {

template <>
void offer_peaks<kIsa>(View<const float> scores, float origin, float cell, float radius, float gain,
                       BestCircles& best) {
  for (int y = 0; y < scores.height; ++y) {
    const float bar = best.bar() / gain;
    for (int x = 0; x < scores.width; x += kLanes<float>) {
      const auto at = [&](int dy, int dx) { return load<f32v>(&scores(y + dy, x + dx)); };
      const f32v here = at(0, 0);
      if (!any(here > bar)) continue;
      f32v around = max(max(at(0, -1), at(0, 1)), splat<f32v>(bar));
      for (int dx = -1; dx <= 1; ++dx) around = max(around, max(at(-1, dx), at(1, dx)));
      for_each_lane(here >= around, [&](int lane) {
        if (x + lane >= scores.width) return;
        best.offer({origin + (x + lane) * cell, origin + y * cell, radius, here[lane] * gain});
      });
    }
  }
}

}  // namespace irisfast
