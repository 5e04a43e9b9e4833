#pragma once

#include "geometry/shapes.hpp"
#include "simd/cpu.hpp"

namespace irisfast {

// A polar sheet by bilinear sampling, with the frame's edge pixels extended outwards. Row i lies
// (i + 0.5) / height of the way from `inner` to `outer`. Column j is the direction 2 pi j / width,
// clockwise on screen from 3 o'clock.
template <Isa>
void unwrap(View<const std::uint8_t> image, Ellipse inner, Ellipse outer, View<std::uint8_t> sheet);

// Recognition systems differ in where they put a sheet's samples. The defaults are unwrap's.
struct SheetGrid {
  double row_offset = 0.5;  // row i lies (i + row_offset) / height of the way out
  bool affine = false;      // columns are evenly spaced on the circle that stretches to each ellipse
};

// Daugman's rubber sheet. Like unwrap, but a cell that spans several pixels is their mean. `valid`
// is 1 where the pixel at the cell's centre is inside the frame and labelled as iris.
template <Isa>
void rubber_sheet(View<const std::uint8_t> image, View<const std::uint8_t> labels, Ellipse pupil,
                  Ellipse iris, SheetGrid grid, View<std::uint8_t> sheet, View<std::uint8_t> valid);

}  // namespace irisfast
