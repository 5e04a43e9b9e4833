// The weights of a resampling along one axis. They are worked out in an ordinary file, so that every
// instruction set rounds them alike.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

inline constexpr int kTapTotal = 256;  // the weights of one output sum to this

struct Tap {
  int input;
  std::uint32_t weight;
};

// Output i is centred on origin + i * step, among `size` inputs. It averages list[starts[i]] up to
// list[starts[i + 1]], whose inputs rise and whose weights are not zero.
struct Taps {
  Taps(double origin, double step, int outputs, int size);
  ~Taps();

  // Renumbers the inputs from `first`, with a gap of `gap` before input `first + gap_at`. Then `input`
  // becomes the number of a pair of neighbours, and each half of `weight` the weight of one of them.
  void pair_up(int first, int gap_at, int gap);

  Buffer<int> starts;
  Buffer<Tap> list;
};

}  // namespace irisfast
