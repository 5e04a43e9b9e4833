// Where the encoder samples an iris, and the filters that it applies there, as integers.
#pragma once

#include "recognition/code.hpp"

namespace irisfast::codes {

inline constexpr int kSpokes = 2 * kColumns;  // each cell is the sum of two by two samples
inline constexpr int kPlaceBits = 8, kShareBits = 12;

// The samples lie on a patch: the box around the limbus, shrunk if that is large.
struct Grid {
  Grid(Ellipse pupil, Ellipse iris);

  int left, top;      // of the patch, in the image
  int shrink;         // a pixel of the patch is the mean of a square of this side
  int height, width;  // of the patch

  // From the pupil to the limbus, in pixels of the patch with kPlaceBits of fraction.
  struct Spoke {
    int x, y, across, down;
  } spokes[kSpokes];
  // How far along a spoke each row's inner and outer sample lie, with kShareBits of fraction.
  int shares[2][kRows];
};

inline constexpr int kGaborReach = 6, kGaborGain = 256;

// The part of each row's Gabor filter that runs along the row. Each sums to zero.
struct GaborTaps {
  int at[2 * kGaborReach + 1][kRows];
};
const GaborTaps& gabor_taps();

}  // namespace irisfast::codes
