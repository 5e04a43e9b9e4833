#include "bindings/documented.hpp"
#include "bindings/region.hpp"
#include "imgproc/unwrap.hpp"
#include "quality/pupil_edge.hpp"
#include "quality/statistics.hpp"

namespace irisfast::bindings {
namespace {

using std::uint8_t;

// Far above any matcher's sheet, and low enough that a mistaken shape is refused before it fills memory.
constexpr py::ssize_t kMaxSheetSide = 8192;

}  // namespace

void bind_recognition(py::module_ module) {
  def_documented(
      module, "rubber_sheet",
      [](py::object image, py::object labels, Ellipse pupil, Ellipse iris,
         std::pair<py::ssize_t, py::ssize_t> shape, double row_offset, bool affine) {
        const Input<uint8_t> grey(image, "image"), classes = shaped_like(grey, labels, "labels");
        require_between(shape.first, 1, kMaxSheetSide, "the number of rows");
        require_between(shape.second, 1, kMaxSheetSide, "the number of columns");
        require_between(row_offset, 0, 1, "row_offset");
        const Output<uint8_t> sheet(shape.first, shape.second);
        const Output<uint8_t, bool> valid(shape.first, shape.second);
        without_gil([&] {
          IRISFAST_DISPATCH(rubber_sheet)(grey.view(), classes.view(), pupil, iris, {row_offset, affine},
                                          sheet.view, valid.view);
        });
        return py::make_tuple(sheet.array, valid.array);
      },
      "image"_a, "labels"_a, "pupil"_a, "iris"_a, "shape"_a, py::kw_only(), "row_offset"_a = 0.5,
      "affine"_a = false);

  module.def(
      "eye_statistics",
      [](py::object image, py::object labels, Ellipse pupil, Ellipse iris, Eyelids eyelids, int top,
         int left) {
        const Input<uint8_t> grey(image, "image"), classes(labels, "labels");
        const Region region = region_within(grey, classes, top, left);
        const EyeStatistics s = without_gil(
            [&] { return IRISFAST_DISPATCH(eye_statistics)(grey.view(), region, pupil, iris, eyelids); });
        return py::make_tuple(s.pupil_grey, s.iris_grey, s.sclera_grey, s.usable_pixels, s.burnt_share,
                              s.entropy, s.detail_power);
      },
      "image"_a, "labels"_a, "pupil"_a, "iris"_a, "eyelids"_a, "top"_a, "left"_a,
      "Median greys of pupil, iris and sclera, usable pixels, burnt share, entropy and detail power. "
      "Each is NaN where too few pixels show.");

  module.def(
      "pupil_edge",
      [](py::object image, py::object labels, Ellipse pupil, Ellipse iris, bool bright, int top, int left) {
        const Input<uint8_t> grey(image, "image"), classes(labels, "labels");
        const Region region = region_within(grey, classes, top, left);
        const PupilEdge edge = without_gil([&] {
          return IRISFAST_DISPATCH(pupil_edge)(region.of(grey.view()), region.labels, region.of(pupil),
                                               region.of(iris), bright);
        });
        return py::make_tuple(edge.least_blur, edge.most_blur, edge.unevenness);
      },
      "image"_a, "labels"_a, "pupil"_a, "iris"_a, "bright"_a, "top"_a, "left"_a,
      "The least and the most blur of the pupil's edge in iris radii, and its departure from a circle in "
      "pupil radii. Each is NaN where too little of the edge shows.");
}

}  // namespace irisfast::bindings
