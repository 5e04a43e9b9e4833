#include "labelling/energy.hpp"

#include "core/labels.hpp"
#include "labelling/expectation.hpp"
#include "simd/exp2.hpp"

namespace irisfast {
namespace {

using std::int32_t;
using std::uint8_t;

// Calls visit(y, x, count, expected) for each vector of pixels.
template <class Visit>
IRISFAST_INLINE void for_each_vector(int height, int width, const EyeLevels& eye, Visit visit) {
  const Expectation expectation(eye);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; x += kLanes<float>)
      visit(y, x, min(width - x, kLanes<float>), expectation.at(y, x));
  }
}

// For vector `Part` of costs that run pixel by pixel: takes label `Label`'s lanes from the second source.
template <int Labels, int Part, int Label>
struct WithLabel {
  static constexpr int lane(int i) {
    const int at = Part * kLanes<float> + i;
    return at % Labels == Label ? kLanes<float> + at / Labels : i;
  }
};

// Writes one cost for each label and pixel, in whole numbers with kDataUnit for 1.
template <int Labels, int Part = 0>
IRISFAST_INLINE void store_costs(int32_t* to, const f32v (&costs)[Labels], int count) {
  f32v mixed = shuffle<WithLabel<Labels, Part, 0>>(f32v{}, costs[0]);
  mixed = shuffle<WithLabel<Labels, Part, 1>>(mixed, costs[1]);
  if constexpr (Labels == 3) mixed = shuffle<WithLabel<Labels, Part, 2>>(mixed, costs[2]);
  store_first(to + Part * kLanes<float>, mixed * kDataUnit + 0.5f, count * Labels - Part * kLanes<float>);
  if constexpr (Part + 1 < Labels) store_costs<Labels, Part + 1>(to, costs, count);
}

}  // namespace

template <>
void find_glints<kIsa>(View<const uint8_t> image, View<const uint8_t> opened, const EyeLevels& eye,
                       View<uint8_t> glints) {
  constexpr float kIrisRise = 0.4f, kPupilRise = 0.25f;  // shares of the contrast
  constexpr float kSpreads = 4;                          // keeps the iris's own pattern out
  constexpr float kShareToWhite = 0.7f;                  // a bright iris leaves less room than those
  constexpr float kPupilRim = 2;
  const float rise = max(kIrisRise * eye.contrast, kSpreads * eye.spread),
              pupil_rise = kPupilRise * eye.contrast;
  for_each_vector(image.height, image.width, eye,
                  [&](int y, int x, int count, const Expectation::Pixels& at) {
                    const f32v grey = load_first<f32v>(image.row(y) + x, count),
                               floor = load_first<f32v>(opened.row(y) + x, count);
                    const f32v base = max(floor, at.iris),
                               in_iris = base + min(splat<f32v>(rise), kShareToWhite * (255 - at.iris));
                    const f32v threshold = at.past_pupil < -kPupilRim ? floor + pupil_rise : in_iris;
                    store_first(glints.row(y) + x, (grey > threshold) & (at.past_limbus < 0) & 1, count);
                  });
}

template <>
void dark_strokes<kIsa>(View<const uint8_t> image, View<const uint8_t> closed, const EyeLevels& eye,
                        View<uint8_t> strokes) {
  // A stroke in shade is shallower, so depths are taken as they would be at the iris's usual level.
  constexpr float kBelowPupil = 0.2f, kDeepestShade = 0.4f;
  const float black = eye.pupil_level - kBelowPupil * eye.contrast;
  const float usual = max((eye.iris_levels[0][1] + eye.iris_levels[1][1]) / 2 - black, 1.0f);
  const auto depth = [&](int y, int x, int count) {
    const f32v ground = load_first<f32v>(closed.row(y) + x, count);
    return (ground - load_first<f32v>(image.row(y) + x, count)) * usual /
           limit(ground - black, kDeepestShade * usual, usual);
  };
  // The iris's own pattern and the camera's noise, measured where lashes seldom hang.
  constexpr float kClearOfOutline = 3, kLowest = 0.6f;
  f32v depths{}, pixels{};
  for_each_vector(
      image.height, image.width, eye, [&](int y, int x, int count, const Expectation::Pixels& at) {
        const i32v clear = (at.down > 0) & (at.down < kLowest) & (at.past_pupil > kClearOfOutline) &
                           (at.past_limbus < -kClearOfOutline);
        depths += clear ? depth(y, x, count) : f32v{};
        pixels -= convert<float>(clear);
      });
  const float pattern = sum(depths) / max(sum(pixels), 1.0f);
  // Depths are divided by a mix of that pattern, the iris's brightness and a few greys. The last two keep
  // faint marks from counting on a smooth iris.
  constexpr float kPatterns = 30, kBrightness = 0.33f, kGreys = 7.5f;
  const float gain = 100 / (kPatterns * pattern + kBrightness * usual + kGreys);
  for_each_vector(image.height, image.width, eye,
                  [&](int y, int x, int count, const Expectation::Pixels& at) {
                    // Nothing is darker than the pupil, so a stroke in it is noise.
                    const f32v stroke = at.past_pupil > 0 ? depth(y, x, count) : f32v{};
                    store_first(strokes.row(y) + x, limit(stroke * gain + 0.5f, 0, 255), count);
                  });
}

template <>
void eyelash_costs<kIsa>(View<const float> texture, View<const uint8_t> image, const EyeLevels& eye,
                         float threshold, View<int32_t> costs) {
  // Dense or blurred lashes show no strokes, and are only darker than the iris. A pixel as dark as the
  // pupil gains this much texture, unless it lies in the pupil's rim.
  constexpr float kShadeTexture = 28, kPupilRim = 2;
  constexpr float kLeastGap = 0.1f;  // of the contrast, for an iris that is nearly as dark as its pupil
  for_each_vector(
      texture.height, texture.width, eye, [&](int y, int x, int count, const Expectation::Pixels& at) {
        f32v evidence = load_first<f32v>(texture.row(y) + x, count);
        if (image.data) {
          const f32v below = at.iris - load_first<f32v>(image.row(y) + x, count);
          const f32v shade = limit(below / (abs(at.iris - eye.pupil_level) + kLeastGap * eye.contrast), 0, 1);
          // Shade stops counting half way from the iris's centre to its bottom.
          evidence +=
              at.past_pupil > kPupilRim ? kShadeTexture * shade * limit(1 - 2 * at.down, 0, 1) : f32v{};
        }
        // Lashes hang from above, so the threshold doubles from the iris's centre to its bottom.
        const f32v here = threshold * (1 + limit(at.down, 0, 1));
        const f32v excess = limit(evidence / here - 1, -1, 1) * kLog2E;
        const f32v both[] = {exp2(excess), exp2(-excess)};
        store_costs(costs.row(y) + 2 * x, both, count);
      });
}

template <>
void region_costs<kIsa>(View<const uint8_t> image, View<const uint8_t> eyelashes, const EyeLevels& eye,
                        View<int32_t> costs) {
  // A label pays for lying past its outline. At these shares of the radius, that outweighs any grey.
  constexpr float kPupilBand = 0.3f, kLimbusBand = 0.2f;
  const float pupil_band = max<float>(kPupilBand * (eye.pupil.rx + eye.pupil.ry) / 2, 2);
  const float limbus_band = kLimbusBand * (eye.iris.rx + eye.iris.ry) / 2;
  // How far the grey may stray from the iris's level and still be more likely iris. It grows with the
  // iris's pattern and with its gap to the pupil's level, both of which are small in a dark iris.
  constexpr float kBrightSpreads = 1.6f, kBrightGap = 0.1f, kBrightContrast = 0.04f;
  constexpr float kDarkSpreads = 1.1f, kDarkGap = 0.18f;
  const float gap = max((eye.iris_levels[0][1] + eye.iris_levels[1][1]) / 2 - eye.pupil_level, 1.0f);
  const float tolerance = kBrightSpreads * eye.spread + kBrightGap * gap + kBrightContrast * eye.contrast;
  const float dark_tolerance = kDarkSpreads * eye.spread + kDarkGap * gap;
  // Two levels closer than this tell their labels apart only weakly.
  constexpr float kFaintContrast = 0.025f;
  const float faint = kFaintContrast * eye.contrast + eye.spread;
  constexpr float kLidCost = 0.6f;  // added to the background's cost, where a lid would explain the grey
  constexpr float kPinned = 4;      // the most that a label's place may cost
  for_each_vector(
      image.height, image.width, eye, [&](int y, int x, int count, const Expectation::Pixels& at) {
        const f32v grey = load_first<f32v>(image.row(y) + x, count), from_iris = abs(grey - at.iris);
        // Each of these is what a label costs more than iris does.
        const f32v pupil_gap = abs(at.iris - eye.pupil_level);
        f32v pupil = limit((2 * grey - at.iris - eye.pupil_level) / (pupil_gap + faint), -1, 1);
        const f32v outside_gap = abs(at.outside - at.iris);
        const f32v by_sclera = limit((abs(grey - at.outside) - from_iris) / (outside_gap + faint), -1, 1);
        const f32v tolerated = grey < at.iris ? splat<f32v>(dark_tolerance) : splat<f32v>(tolerance);
        const f32v by_lid = limit(1 - from_iris / tolerated, -1, 1) + kLidCost;
        f32v background = at.past_limbus > -limbus_band ? min(by_sclera, by_lid) : by_lid;
        // An eyelash says nothing of what lies behind it.
        const i32v hidden = load_first<i32v>(eyelashes.row(y) + x, count) != 0;
        pupil = (hidden ? f32v{} : pupil) + limit(at.past_pupil / pupil_band, -kPinned, kPinned);
        background = (hidden ? f32v{} : background) - limit(at.past_limbus / limbus_band, 0, kPinned);
        // Deep in the pupil, only a lid's brightness makes background.
        background =
            at.past_pupil < 0 ? max(background, limit((at.iris - grey) / tolerance, -1, 1)) : background;
        const f32v least = min(min(pupil, background), f32v{});
        f32v all[3];
        all[kBackground] = background - least, all[kIris] = -least, all[kPupil] = pupil - least;
        store_costs(costs.row(y) + 3 * x, all, count);
      });
}

template <>
void potts_weights<kIsa>(View<const uint8_t> first, View<const uint8_t> second, float scale, float strength,
                         View<int32_t> weights) {
  const float rate = -kLog2E / (scale * scale);
  for (int y = 0; y < weights.height; ++y) {
    for (int x = 0; x < weights.width; x += kLanes<float>) {
      // The last vector overlaps the one before it, which is quicker than a partial one.
      const int from = max(min(x, weights.width - kLanes<float>), 0), count = weights.width - from;
      const f32v step =
          load_first<f32v>(first.row(y) + from, count) - load_first<f32v>(second.row(y) + from, count);
      store_first(weights.row(y) + from, strength * exp2(rate * step * step) + 0.5f, count);
    }
  }
}

}  // namespace irisfast
