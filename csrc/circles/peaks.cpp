#include "circles/peaks.hpp"

#include <algorithm>
#include <cmath>

namespace irisfast {

bool overlap(const ScoredCircle& a, const ScoredCircle& b) {
  constexpr float kShare = 0.3f;  // of the radius: the widest gap between the two
  const float room = kShare * std::max(a.radius, b.radius) - std::abs(a.radius - b.radius);
  const float dx = a.x - b.x, dy = a.y - b.y;
  return room > 0 && dx * dx + dy * dy < room * room;
}

void BestCircles::offer(const ScoredCircle& circle) {
  if (!(circle.score > bar())) return;
  const auto same = [&](const ScoredCircle& other) { return overlap(circle, other); };
  ScoredCircle *const first = circles_.data(), *last = first + size_;
  ScoredCircle* const place =
      std::find_if(first, last, [&](const ScoredCircle& c) { return c.score < circle.score; });
  if (std::any_of(first, place, same)) return;
  last = std::remove_if(place, last, same);
  std::copy_backward(place, last, last + 1);
  *place = circle;
  size_ = std::min(static_cast<int>(last - first) + 1, capacity_);
}

}  // namespace irisfast
