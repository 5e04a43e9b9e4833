// In log-polar coordinates about the disc, moving or squeezing the outline shifts each spoke by a
// known amount, and scaling it shifts all alike. One table of edges so serves every candidate.
#include "locate/outline.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/bilinear.hpp"
#include "locate/thin_edge.hpp"

namespace irisfast {
namespace {

using std::int16_t;

constexpr int kRays = 24;
constexpr int kScales = 16;    // radii tried at once, a cell apart
constexpr int kMoves = 3;      // centres tried to each side
constexpr int kMoveCells = 2;  // and the cells between them
constexpr int kShift = 16;     // the most that a move and a squeeze together shift a spoke
constexpr int kCells = kScales + 2 * kShift;
constexpr int kEdgeHalf = 2;            // an edge is the rise from this many samples before to as many after
constexpr int kBeside = 4;              // samples from an edge to the neighbours that it must stand out from
constexpr int kEdges = kCells / 2 + 1;  // samples are two cells apart
constexpr int kSamples = kEdges + 2 * (kEdgeHalf + kBeside);
constexpr double kUnit = 8192;  // of a score

struct Ray {
  float cos, sin;
};
const std::array<Ray, kRays> kDirections = [] {
  std::array<Ray, kRays> rays;
  for (int i = 0; i < kRays; ++i) {
    rays[i] = {static_cast<float>(std::cos(2 * kPi * (i + 0.5) / kRays)),
               static_cast<float>(std::sin(2 * kPi * (i + 0.5) / kRays))};
  }
  return rays;
}();

// Lids hide the top of a pupil at times, and the top and bottom of a limbus mostly.
float ray_weight(Ray ray, Boundary kind) {
  if (kind == Boundary::pupil) return ray.sin < -0.5f ? 0.6f : 1;
  return ray.sin < -0.5f ? 0.2f : ray.sin > 0.7f ? 0.3f : 1;
}

using Table = std::array<std::array<int16_t, kCells>, kRays>;

Table edge_table(const DiscPyramid& pyramid, const Disc& disc, Boundary kind, double cell) {
  // The rise in tone at which an edge counts half.
  const float half = kind == Boundary::pupil ? 0.04f : 0.02f;
  const auto [picture, centre, scale] = pyramid.view(disc, 12.0);
  std::array<float, kSamples> radii;
  for (int i = 0; i < kSamples; ++i) radii[i] = disc.radius * scale * std::exp((2 * i - kSamples + 1) * cell);
  const float aside = 2 * cell;
  float total = 0;
  for (const Ray& ray : kDirections) total += ray_weight(ray, kind);

  Table table;
  for (int r = 0; r < kRays; ++r) {
    const Ray ray = kDirections[r];
    std::array<float, kSamples> tone, across, rise{}, inside;
    for (int i = 0; i < kSamples; ++i) {
      const float dx = radii[i] * ray.cos, dy = radii[i] * ray.sin, x = centre.x + dx, y = centre.y + dy;
      const float left = bilinear(picture, x + aside * dy, y - aside * dx),
                  right = bilinear(picture, x - aside * dy, y + aside * dx);
      tone[i] = (left + right) / 2, across[i] = kEdgeHalf * std::abs(left - right);
      inside[i] = x >= 0 && y >= 0 && x <= picture.width - 1 && y <= picture.height - 1;
    }
    for (int i = kEdgeHalf; i < kSamples - kEdgeHalf; ++i)
      rise[i] = tone[i + kEdgeHalf] - tone[i - kEdgeHalf];
    const float weight = kUnit * ray_weight(ray, kind) / total;
    std::array<float, kEdges> evidence;
    for (int e = 0; e < kEdges; ++e) {
      const int i = e + kEdgeHalf + kBeside;
      const float beside = std::max(rise[i - kBeside], rise[i + kBeside]);
      const float edge = thin_edge(rise[i], across[i], beside, half), fall = std::max(-rise[i], 0.0f);
      evidence[e] = weight * inside[i] * (edge - kWrongWay * fall / (fall + 2 * half));
    }
    for (int e = 0; e < kEdges - 1; ++e) {
      table[r][2 * e] = static_cast<int16_t>(evidence[e]);
      table[r][2 * e + 1] = static_cast<int16_t>((evidence[e] + evidence[e + 1]) / 2);
    }
  }
  return table;
}

}  // namespace

Outlines refine_outline(const DiscPyramid& pyramid, const Disc& disc, Boundary kind) {
  // A cell is a fiftieth of the radius, or more where that would be far finer than the pixels.
  const double cell = std::clamp(0.2 / disc.radius, 0.016, 0.04);
  const Table table = edge_table(pyramid, disc, kind, cell);
  Outlines outlines;
  for (std::size_t s = 0; s < kSqueezes.size(); ++s) {
    const float squeeze = kSqueezes[s] / cell;
    int best = INT16_MIN, best_x = 0, best_y = 0, best_scale = 0;
    for (int y = -kMoves * kMoveCells; y <= kMoves * kMoveCells; y += kMoveCells) {
      for (int x = -kMoves * kMoveCells; x <= kMoves * kMoveCells; x += kMoveCells) {
        std::array<int, kRays> first;
        for (int r = 0; r < kRays; ++r) {
          const auto [cos, sin] = kDirections[r];
          const float shift = x * cos + y * sin + squeeze * (sin * sin - cos * cos);
          first[r] = static_cast<int>(std::min(std::max(kShift + 0.5f + shift, 0.0f), 2.0f * kShift));
        }
        using Scores = int16_t __attribute__((vector_size(kScales * sizeof(int16_t))));
        Scores scores{};
        for (int r = 0; r < kRays; ++r) {
          Scores edges;
          __builtin_memcpy(&edges, &table[r][first[r]], sizeof edges);
          scores += edges;
        }
        for (int i = 0; i < kScales; ++i) {
          if (scores[i] > best) best = scores[i], best_x = x, best_y = y, best_scale = i;
        }
      }
    }
    const double radius = disc.radius * std::exp((best_scale - kScales / 2) * cell),
                 stretch = std::exp(kSqueezes[s]);
    outlines[s] = {{disc.x + best_x * cell * radius, disc.y + best_y * cell * radius, radius / stretch,
                    radius * stretch, 0},
                   best / kUnit};
  }
  return outlines;
}

}  // namespace irisfast
