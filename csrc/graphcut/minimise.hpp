// Minimises a Potts energy on a four-connected grid. docs/max-flow.md explains the solver.
#pragma once

#include "core/plane.hpp"

namespace irisfast {

// Each pixel pays the cost of its label, and each edge its weight if its two pixels' labels differ.
struct PottsEnergy {
  int height;
  int width;
  int labels;
  const std::int32_t* costs;       // height x width x labels
  View<const std::int32_t> right;  // height x (width - 1)
  View<const std::int32_t> down;   // (height - 1) x width
};

// Writes the labels and returns their energy: the exact minimum for two labels, and for more a
// labelling that no swap improves. Swaps start from `labels` if `has_start`.
// Throws std::invalid_argument for a negative weight, a label out of range or too large a problem.
std::int64_t minimise(const PottsEnergy& energy, bool has_start, View<std::uint8_t> labels);

}  // namespace irisfast
