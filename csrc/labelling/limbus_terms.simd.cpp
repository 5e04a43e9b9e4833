#include "labelling/limbus_terms.hpp"

#include "core/labels.hpp"
#include "imgproc/padded.hpp"
#include "locate/thin_edge.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

constexpr int kStep = kLanes<float>;
constexpr int kNearRays = 4;     // on each side, which share in a ray's levels
constexpr int kIrisColumns = 4;  // the first few give the iris's level
constexpr int kBeside = 4;       // columns from an edge to the neighbours that it must stand out from
constexpr int kForbidden = 1 << 16;

struct Levels {
  float iris, outside;
};

// The outside's level is the brightest of the profile, because the sclera darkens towards the corners.
Levels levels_of_ray(const Padded& sheet, int ray, int columns, float* profile) {
  for (int c = 0; c < columns; c += kStep) {
    f32v total{};
    for (int r = ray - kNearRays; r <= ray + kNearRays; ++r) total += load<f32v>(sheet.at(r, c));
    store(profile + c, total / (2 * kNearRays + 1));
  }
  Levels levels{0, 0};
  const int inner = min(kIrisColumns, columns);
  for (int c = 0; c < inner; ++c) levels.iris += profile[c] / inner;
  for (int c = 0; c < columns; ++c) levels.outside = max(levels.outside, profile[c]);
  return levels;
}

}  // namespace

template <>
void limbus_terms<kIsa>(View<const std::uint8_t> sheet, PolarGrid grid, int height, int width, CutTerms out) {
  // Lids hide the top and the bottom. A ray counts half where the sine of its angle below the horizontal
  // is kTop or kBottom, and fades from all to nothing while that sine changes by kFade.
  constexpr float kTop = -0.65f, kBottom = 0.7f, kFade = 0.75f;
  // What a cell pays at most for a label that its grey speaks against, and the weight between rays.
  constexpr float kGreyCost = 6, kRoundness = 30;
  // The share of the way from the iris's level to the outside's at which the labels are equally likely.
  constexpr float kMiddle = 0.27f;
  // In greys: a gap between the levels that tells the labels apart only weakly, and an edge that counts half.
  constexpr float kFaintGap = 15, kHalfRise = 5;

  const int columns = sheet.width;
  const Padded padded(sheet, max(kNearRays, kBeside + 2));
  const Buffer<float> radii(columns + kStep, 0), profile(columns + kStep);
  for (int c = 0; c < columns; ++c) radii[c] = grid.inner * __builtin_exp(c * grid.step);
  for (int ray = 0; ray < sheet.height; ++ray) {
    const float direction = ray_direction(ray, sheet.height);
    const float cos = __builtin_cosf(direction), sin = __builtin_sinf(direction);
    const float open = clamp(min(sin - kTop, kBottom - sin) / kFade + 0.5f, 0.0f, 1.0f);
    const Levels levels = levels_of_ray(padded, ray, columns, profile.data());
    const float gap = levels.outside - levels.iris, middle = levels.iris + kMiddle * gap;
    std::int32_t* const costs = out.costs.row(ray);
    for (int c = 0; c < columns; c += kStep) {
      const auto grey = [&](int rays, int along) { return load<f32v>(padded.at(ray + rays, c + along)); };
      const f32v radius = load<f32v>(&radii[c]);
      const f32v x = static_cast<float>(grid.x) + radius * cos, y = static_cast<float>(grid.y) + radius * sin;
      const i32v in_frame = (x >= 0) & (y >= 0) & (x < width - 1.0f) & (y < height - 1.0f);
      const f32v seen = in_frame ? splat<f32v>(open) : f32v{};

      const f32v bright =
          clamp((grey(0, 0) - middle) / (gap / 2 + kFaintGap), splat<f32v>(-1), splat<f32v>(1));
      const i32v for_iris = convert<int>(kGreyCost * seen * bright);
      for (int i = 0; i < min(kStep, columns - c); ++i)
        costs[2 * (c + i) + kBackground] = 0, costs[2 * (c + i) + kIris] = for_iris[i];

      const auto rise = [&](int at) {
        return (grey(0, at + 2) + grey(0, at + 1) - grey(0, at) - grey(0, at - 1)) / 2;
      };
      const f32v across = (abs(grey(1, 0) - grey(-1, 0)) + abs(grey(1, 1) - grey(-1, 1))) / 4;
      const f32v edge = thin_edge(rise(0), across, max(rise(-kBeside), rise(kBeside)), kHalfRise);
      store_first(&out.right(ray, c), kNoEdgeWeight * (1 - seen * edge) + 0.5f, columns - 1 - c);
      if (ray > 0) store_first(&out.down(ray - 1, c), splat<f32v>(kRoundness), columns - c);
    }
    costs[kBackground] = costs[2 * (columns - 1) + kIris] = kForbidden;
  }
}

}  // namespace irisfast
