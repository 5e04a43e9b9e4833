// The best circles of a search that scores one radius at a time.
#pragma once

#include "simd/cpu.hpp"

namespace irisfast {

struct ScoredCircle {
  float x, y, radius, score;
};

// Whether two circles describe one border.
bool overlap(const ScoredCircle& a, const ScoredCircle& b);

// Keeps the circles of highest score, the best first, and only the best of those that overlap.
class BestCircles {
 public:
  IRISFAST_INLINE explicit BestCircles(int capacity) : circles_(capacity + 1), capacity_(capacity) {}
  IRISFAST_INLINE BestCircles(BestCircles&&) = default;
  IRISFAST_INLINE ~BestCircles() = default;

  void offer(const ScoredCircle& circle);

  // The score that a circle must beat to be kept.
  IRISFAST_INLINE float bar() const { return size_ < capacity_ ? 0 : circles_[size_ - 1].score; }
  IRISFAST_INLINE int size() const { return size_; }
  IRISFAST_INLINE const ScoredCircle* begin() const { return circles_.data(); }
  IRISFAST_INLINE const ScoredCircle* end() const { return begin() + size_; }

 private:
  Buffer<ScoredCircle> circles_;
  int capacity_, size_ = 0;
};

// Offers each local maximum of `scores`, times `gain`. Cell (row, column) stands for the centre
// (origin + column * cell, origin + row * cell). `scores` must be readable one cell outside, and a
// vector past that on the right.
template <Isa>
void offer_peaks(View<const float> scores, float origin, float cell, float radius, float gain,
                 BestCircles& best);

}  // namespace irisfast
