// In log-polar coordinates about the disc, moving or squeezing the outline shifts each ray by a
// known amount, and scaling it shifts all alike. One table of edges so serves every candidate.
#include "locate/outline.hpp"

#include "locate/thin_edge.hpp"
#include "simd/vec.hpp"

namespace irisfast {
namespace {

using std::int16_t;

constexpr int kRays = 24;
constexpr int kScales = 16;   // radii tried at once, a cell apart
constexpr int kFarthest = 6;  // cells that the centre may move each way
constexpr int kMove = 2;      // and the cells between the centres tried
constexpr int kShift = 16;    // the most that a move and a squeeze together shift a ray
constexpr int kCells = kScales + 2 * kShift;
constexpr int kEdgeHalf = 2;            // an edge is the rise from this many samples before to as many after
constexpr int kBeside = 4;              // samples from an edge to the neighbours that it must stand out from
constexpr int kEdges = kCells / 2 + 1;  // samples are two cells apart
constexpr int kSamples = kEdges + 2 * (kEdgeHalf + kBeside);
constexpr float kUnit = 8192;  // of a score

// Work across the rays is in vectors. 8 divides their number, and 16 does not.
constexpr int kGroup = kLanes<float> < 8 ? kLanes<float> : 8;
using Floats = Vec<float, kGroup>;
using Ints = Vec<int, kGroup>;

struct Rays {
  float cos[kRays], sin[kRays], weight[kRays];

  // Lids hide the top of a pupil at times, and the top and bottom of a limbus mostly.
  explicit Rays(Boundary kind) {
    constexpr float kTop = -0.5f, kBottom = 0.7f, kPupilTop = 0.6f, kLimbusTop = 0.2f, kLimbusBottom = 0.3f;
    const bool pupil = kind == Boundary::pupil;
    float total = 0;
#pragma GCC unroll 24
    for (int r = 0; r < kRays; ++r) {
      cos[r] = __builtin_cos(2 * kPi * (r + 0.5) / kRays),
      sin[r] = __builtin_sin(2 * kPi * (r + 0.5) / kRays);
      weight[r] = sin[r] < kTop                ? (pupil ? kPupilTop : kLimbusTop)
                  : sin[r] > kBottom && !pupil ? kLimbusBottom
                                               : 1;
      total += weight[r];
    }
    for (float& each : weight) each *= kUnit / total;
  }
};

IRISFAST_INLINE Floats interpolate(View<const float> image, Floats x, Floats y) {
  x = clamp(x, Floats{}, splat<Floats>(image.width - 1)),
  y = clamp(y, Floats{}, splat<Floats>(image.height - 1));
  const Ints left = min(convert<int>(x), splat<Ints>(image.width - 2)),
             top = min(convert<int>(y), splat<Ints>(image.height - 2));
  const Ints at = top * static_cast<int>(image.stride) + left;
  const Floats fx = x - convert<float>(left), fy = y - convert<float>(top);
  const auto along = [&](const float* row) {
    Floats first, second;
#pragma GCC unroll 8
    for (int i = 0; i < kGroup; ++i) first[i] = row[at[i]], second[i] = row[at[i] + 1];
    return first + fx * (second - first);
  };
  const Floats upper = along(image.row(0));
  return upper + fy * (along(image.row(1)) - upper);
}

// `disc` is in the pixels of `picture`.
void tabulate_edges(View<const float> picture, const Disc& disc, const Rays& rays, float half, float cell,
                    int16_t (&table)[kRays][kCells]) {
  const float aside = 2 * cell, ratio = __builtin_expf(2 * cell), centre_x = disc.x, centre_y = disc.y;
  for (int r = 0; r < kRays; r += kGroup) {
    const Floats cos = load<Floats>(rays.cos + r), sin = load<Floats>(rays.sin + r);
    Floats tone[kSamples], across[kSamples], weight[kSamples];
    float radius = disc.radius * __builtin_expf((1 - kSamples) * cell);
    for (int i = 0; i < kSamples; ++i, radius *= ratio) {
      const Floats dx = radius * cos, dy = radius * sin, x = centre_x + dx, y = centre_y + dy;
      const Floats left = interpolate(picture, x + aside * dy, y - aside * dx);
      const Floats right = interpolate(picture, x - aside * dy, y + aside * dx);
      tone[i] = (left + right) / 2, across[i] = abs(left - right) * kEdgeHalf;
      const Ints inside = (x >= 0) & (y >= 0) & (x <= picture.width - 1.0f) & (y <= picture.height - 1.0f);
      weight[i] = inside ? load<Floats>(rays.weight + r) : Floats{};
    }
    const auto rise = [&](int i) { return tone[i + kEdgeHalf] - tone[i - kEdgeHalf]; };
    const auto evidence = [&](int i) {
      const Floats edge = thin_edge(rise(i), across[i], max(rise(i - kBeside), rise(i + kBeside)), half);
      const Floats fall = max(-rise(i), Floats{});
      return weight[i] * (edge - kWrongWay * fall / (fall + 2 * half));
    };
    Floats here = evidence(kEdgeHalf + kBeside);
    for (int e = 0; e < kEdges - 1; ++e) {
      const Floats next = evidence(kEdgeHalf + kBeside + e + 1);
      const Ints on = convert<int>(here), between = convert<int>((here + next) / 2);
      for (int i = 0; i < kGroup; ++i) table[r + i][2 * e] = on[i], table[r + i][2 * e + 1] = between[i];
      here = next;
    }
  }
}

}  // namespace

template <>
SqueezedOutlines refine_outline<kIsa>(View<const float> tone, Window window, const Disc& disc,
                                      Boundary kind) {
  // The rise in tone at which an edge counts half.
  constexpr float kPupilHalf = 0.025f, kLimbusHalf = 0.012f;
  // A cell is a fifth of a pixel, within these shares of the radius.
  constexpr double kFinest = 0.016, kCoarsest = 0.04;
  const double cell = clamp(0.2 / disc.radius, kFinest, kCoarsest);
  const Rays rays(kind);
  const Disc placed{(disc.x - window.x) / window.step, (disc.y - window.y) / window.step,
                    disc.radius / window.step, 0};
  int16_t table[kRays][kCells];
  tabulate_edges(tone, placed, rays, kind == Boundary::pupil ? kPupilHalf : kLimbusHalf, cell, table);

  constexpr int kPart = kLanes<int16_t> < kScales ? kLanes<int16_t> : kScales, kParts = kScales / kPart;
  using Scores = Vec<int16_t, kPart>;
  constexpr int kSide = 2 * kFarthest / kMove + 1;
  const auto moved = [](int steps) { return steps * kMove - kFarthest; };
  SqueezedOutlines outlines;
  for (int s = 0; s < kSqueezeCount; ++s) {
    const float squeeze = kSqueezes[s] / cell;
    Scores best[kParts], best_move[kParts]{};  // for each radius
    for (Scores& part : best) part = splat<Scores>(INT16_MIN);
    for (int16_t move = 0; move < kSide * kSide; ++move) {
      const float x = moved(move % kSide), y = moved(move / kSide);
      int first[kRays];
      for (int r = 0; r < kRays; r += kGroup) {
        const Floats cos = load<Floats>(rays.cos + r), sin = load<Floats>(rays.sin + r);
        const Floats shift = x * cos + y * sin + squeeze * (sin * sin - cos * cos);
        store(first + r, clamp(shift + (kShift + 0.5f), Floats{}, splat<Floats>(2 * kShift)));
      }
      for (int part = 0; part < kParts; ++part) {
        Scores scores{};
#pragma GCC unroll 24
        for (int r = 0; r < kRays; ++r) scores += load<Scores>(&table[r][first[r] + part * kPart]);
        best_move[part] = scores > best[part] ? splat<Scores>(move) : best_move[part];
        best[part] = max(best[part], scores);
      }
    }
    const auto lane = [](const Scores* parts, int i) { return parts[i / kPart][i % kPart]; };
    int scale = kScales / 2;
    for (int i = 0; i < kScales; ++i) scale = lane(best, i) > lane(best, scale) ? i : scale;
    const int move = lane(best_move, scale);
    const double radius = disc.radius * __builtin_exp((scale - kScales / 2) * cell),
                 stretch = __builtin_exp(kSqueezes[s]);
    outlines.at[s] = {{disc.x + moved(move % kSide) * cell * radius,
                       disc.y + moved(move / kSide) * cell * radius, radius / stretch, radius * stretch, 0},
                      lane(best, scale) / kUnit};
  }
  return outlines;
}

}  // namespace irisfast
