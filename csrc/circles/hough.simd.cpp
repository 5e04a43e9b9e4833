#include "circles/hough.hpp"

#include "geometry/shapes.hpp"
#include "simd/lanes.hpp"

namespace irisfast {
namespace {

constexpr int kStep = kLanes<float>;

// A vote strays in proportion to the radius, so radii and cells grow by ratios, and the whole
// accumulator costs little more than its first plane.
constexpr float kRadiusRatio = 1.12f;
constexpr float kCellShare = 0.125f;
constexpr float kSmallestCell = 1.5f;
// Added to the radius that divides a score: a few pixels form a small circle by chance.
constexpr float kChanceRadius = 3;
constexpr int kPeaksFitted = 3;  // for each circle asked for
// An edge supports a circle if it lies in a band around it and faces outwards.
constexpr float kBandShares[] = {0.2f, 0.12f, 0.07f, 0.05f};
constexpr float kBandPixels = 1;
constexpr float kLeastCosine = 0.9f;

struct Edges {
  f32v x, y, normal_x, normal_y, weight;

  IRISFAST_INLINE Edges(View<const float> table, int first) {
    const auto row = [&](int i) { return load_first<f32v>(&table(i, first), table.width - first); };
    x = row(kEdgeX), y = row(kEdgeY), normal_x = row(kEdgeNormalX), normal_y = row(kEdgeNormalY);
    weight = row(kEdgeWeight);
  }
};

float per_circumference(float radius) { return 1 / (2 * kPi * (radius + kChanceRadius)); }

// Blurs by [1 2 1] each way, a vote at the peak counting 1. `votes` has a border of zeros.
void blur(View<const float> votes, View<float> out) {
  for (int x = 0; x < votes.width; x += kStep) {
    const auto along = [&](int y) {
      const float* const at = &votes(y, x);
      return load<f32v>(at) + 0.5f * (load<f32v>(at - 1) + load<f32v>(at + 1));
    };
    f32v above = along(-1), here = along(0);
    for (int y = 0; y < votes.height; ++y) {
      const f32v below = along(y + 1);
      store(&out(y, x), here + 0.5f * (above + below));
      above = here, here = below;
    }
  }
}

// Copies the vectors of edges that have a lane near the circle. Returns the filled part of `room`.
View<const float> edges_near(View<const float> edges, ScoredCircle circle, View<float> room) {
  const float reach = circle.radius * (1 + 2 * kBandShares[0]) + 2 * kBandPixels;
  int count = 0;
  for (int first = 0; first < edges.width; first += kStep) {
    const int remaining = edges.width - first;
    const f32v dx = load_first<f32v>(&edges(kEdgeX, first), remaining) - circle.x;
    const f32v dy = load_first<f32v>(&edges(kEdgeY, first), remaining) - circle.y;
    if (!any(dx * dx + dy * dy < reach * reach)) continue;
    for (int i = 0; i < kEdgeRows; ++i) store(&room(i, count), load_first<f32v>(&edges(i, first), remaining));
    count += kStep;
  }
  return room.part(0, 0, kEdgeRows, count);
}

// Gauss-Newton steps on the distances of the supporting edges, in a narrowing band.
// `polarity` is 1 for a dark disc and -1 for a bright one.
ScoredCircle fit(View<const float> edges, ScoredCircle circle, float polarity) {
  constexpr double kDamping = 0.01;  // holds a short arc near its peak
  for (const float share : kBandShares) {
    const float inverse_band = 1 / (kBandPixels + share * circle.radius);
    f32v n{}, sx{}, sy{}, sxx{}, sxy{}, syy{}, sg{}, sxg{}, syg{};
    for (int first = 0; first < edges.width; first += kStep) {
      const Edges e(edges, first);
      const f32v dx = e.x - circle.x, dy = e.y - circle.y;
      const f32v distance = max(sqrt(dx * dx + dy * dy), splat<f32v>(1e-3f)), inverse = 1 / distance;
      const f32v ux = dx * inverse, uy = dy * inverse, gap = distance - circle.radius, t = gap * inverse_band;
      const i32v faces = polarity * (ux * e.normal_x + uy * e.normal_y) > kLeastCosine;
      const f32v w = faces ? e.weight * max(1 - t * t, f32v{}) : f32v{}, wx = w * ux, wy = w * uy;
      n += w, sx += wx, sy += wy, sxx += wx * ux, sxy += wx * uy, syy += wy * uy;
      sg += w * gap, sxg += wx * gap, syg += wy * gap;
    }
    const double total = sum(n);
    circle.score = total * per_circumference(circle.radius);
    if (!(total > 0)) break;
    // The radius is eliminated, which leaves two equations in the centre.
    const double mx = sum(sx) / total, my = sum(sy) / total, mg = sum(sg) / total;
    const double a = sum(sxx) / total - mx * mx + kDamping, b = sum(sxy) / total - mx * my;
    const double c = sum(syy) / total - my * my + kDamping;
    const double p = sum(sxg) / total - mx * mg, q = sum(syg) / total - my * mg;
    const double dx = (c * p - b * q) / (a * c - b * b), dy = (a * q - b * p) / (a * c - b * b);
    circle.x += dx, circle.y += dy;
    circle.radius = max<float>(circle.radius + mg - mx * dx - my * dy, circle.radius / 2);
  }
  return circle;
}

}  // namespace

template <>
void hough_accumulate<kIsa>(View<const float> edges, float radius, float cell, View<float> votes) {
  constexpr int kRun = 256;  // addresses are found in vectors, a run ahead of the additions
  const float per_cell = 1 / cell, width = votes.width, height = votes.height;
  for (int start = 0; start < edges.width; start += kRun) {
    const int count = min(kRun, edges.width - start);
    int places[kRun];
    float weights[kRun];
    for (int i = 0; i < count; i += kStep) {
      const Edges e(edges, start + i);
      const f32v x = (e.x - radius * e.normal_x) * per_cell + 0.5f,
                 y = (e.y - radius * e.normal_y) * per_cell + 0.5f;
      const i32v inside = (x >= 0) & (x < width) & (y >= 0) & (y < height);
      // A vote outside adds nothing to a cell on the frame: one spare cell would be a bottleneck.
      const i32v column =
          min(convert<int>(clamp(x, f32v{}, splat<f32v>(width))), splat<i32v>(votes.width - 1));
      const i32v row =
          min(convert<int>(clamp(y, f32v{}, splat<f32v>(height))), splat<i32v>(votes.height - 1));
      store(places + i, row * static_cast<int>(votes.stride) + column);
      store(weights + i, inside ? e.weight : f32v{});
    }
    for (int i = 0; i < count; ++i) votes.data[places[i]] += weights[i];
  }
}

static BestCircles find_peaks(View<const float> edges, CircleSearch search, float polarity) {
  const auto cell_of = [](float radius) { return max(kSmallestCell, kCellShare * radius); };
  const auto cells = [](int pixels, float cell) { return static_cast<int>((pixels - 1) / cell) + 2; };
  const float finest = cell_of(search.min_radius);
  const std::size_t room =
      (cells(search.height, finest) + 2) * (cells(search.width, finest) + std::size_t{2} * kStep);
  const Buffer<float> counted(room + 2 * kStep), blurred(room + 2 * kStep);

  BestCircles peaks(kPeaksFitted * search.count);
  const double span = __builtin_log(search.max_radius / search.min_radius);
  const int steps = static_cast<int>(__builtin_ceil(span / __builtin_log(kRadiusRatio)));
  for (int i = steps; i >= 0; --i) {
    const float radius = search.min_radius * __builtin_exp(span * i / max(steps, 1)), cell = cell_of(radius);
    const int height = cells(search.height, cell), width = cells(search.width, cell);
    const std::ptrdiff_t stride = round_up(width + 2, kStep);
    const auto bordered = [&](const Buffer<float>& memory) {
      __builtin_memset(memory.data(), 0, ((height + 2) * stride + 2 * kStep) * sizeof(float));
      return View<float>{memory.data() + kStep + stride, height, width, stride};
    };
    const View<float> votes = bordered(counted), scores = bordered(blurred);
    hough_accumulate<kIsa>(edges, polarity * radius, cell, votes);
    blur(votes, scores);
    offer_peaks<kIsa>(scores, 0, cell, radius, per_circumference(radius), peaks);
  }
  return peaks;
}

template <>
BestCircles hough_circles<kIsa>(View<const float> edges, CircleSearch search, bool either_polarity) {
  BestCircles best(search.count);
  const Plane<float> room(kEdgeRows, edges.width + kStep);
  for (float polarity = 1; polarity >= (either_polarity ? -1 : 1); polarity -= 2) {
    for (const ScoredCircle& peak : find_peaks(edges, search, polarity)) {
      const ScoredCircle circle = fit(edges_near(edges, peak, room), peak, polarity);
      const bool in_range =
          circle.radius > search.min_radius - kBandPixels && circle.radius < search.max_radius + kBandPixels;
      if (in_range) best.offer(circle);
    }
  }
  return best;
}

}  // namespace irisfast
