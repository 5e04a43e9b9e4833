// The circular Hough transform, with votes cast along the gradient.
#pragma once

#include "circles/peaks.hpp"

namespace irisfast {

// The rows of a table of edge points. The normal has unit length and points to the brighter side.
enum EdgeRow { kEdgeX, kEdgeY, kEdgeNormalX, kEdgeNormalY, kEdgeWeight, kEdgeRows };

struct EdgeOptions {
  float threshold;            // least gradient, in grey levels a pixel
  float side_bias;            // the share of its weight that a horizontal edge loses
  View<const float> weights;  // optional: of each pixel, up to 1. Pixels of no weight are left out.
  bool thin;                  // if not, every pixel above the threshold is an edge, at its own centre
};

// The pixels where the gradient peaks across the edge, placed to a fraction of a pixel. Fills the
// first columns of `edges`, which has a column for every pixel, and returns their number.
template <Isa>
int edge_points(View<const std::uint8_t> image, EdgeOptions options, View<float> edges);

// Each edge adds its weight to the cell nearest to the point `radius` behind it. Cell (row, column)
// is centred on (column * cell, row * cell).
template <Isa>
void hough_accumulate(View<const float> edges, float radius, float cell, View<float> votes);

struct CircleSearch {
  int height, width;  // centres lie in this frame
  float min_radius, max_radius;
  int count;
};

// Circles that are darker inside, or with `either_polarity` brighter too. Each peak of the
// accumulator is fitted to its voters. A whole circle of edges of weight 1 scores about 1.
template <Isa>
BestCircles hough_circles(View<const float> edges, CircleSearch search, bool either_polarity);

}  // namespace irisfast
