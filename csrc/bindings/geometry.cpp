#include <algorithm>
#include <cstdlib>

#include "bindings/documented.hpp"
#include "bindings/points.hpp"
#include "geometry/paint.hpp"

namespace irisfast::bindings {

using std::uint8_t;

void bind_geometry(py::module_ module) {
  static constexpr double kTiny = 1e-6, kHuge = 1e6;

  module.def(
      "iris_mask",
      [](py::object value, int top, int left, std::pair<int, int> shape, bool with_cover) {
        const Input<uint8_t> labels(value, "labels", 2, /*may_be_empty=*/true);
        const auto [height, width] = shape;
        const int rows = labels.shape(0), columns = labels.shape(1);
        require(std::min({top, left, height, width}) >= 0 && rows <= height - top && columns <= width - left,
                "the labels must lie within the image");
        // Not filled by hand, so that the system need not touch the pages of a large photo.
        auto* const zeros = static_cast<uint8_t*>(std::calloc(std::max(height, 1), std::max(width, 1)));
        if (!zeros) throw std::bad_alloc();
        const py::capsule owner(zeros, [](void* block) { std::free(block); });
        const View<uint8_t> mask{zeros, height, width, width};
        mark_iris(labels.view(), with_cover, mask.part(top, left, rows, columns));
        return py::array_t<bool>({height, width}, reinterpret_cast<bool*>(zeros), owner);
      },
      "labels"_a, "top"_a, "left"_a, "shape"_a, "with_cover"_a,
      "A mask of `shape` from the labels of a box: usable iris and, `with_cover`, lashes and reflections.");

  def_documented(
      module, "fit_ellipse",
      [](py::object points, py::object weights) {
        const auto samples = to_samples(points, weights);
        return shape_or_none(without_gil([&] { return fit_ellipse(samples); }));
      },
      "points"_a, "weights"_a = py::none());

  def_documented(
      module, "fit_ellipse_robust",
      [](py::object points, py::object weights, double tolerance, double stiffness, py::object shape) {
        const auto samples = to_samples(points, weights);
        require_between(tolerance, kTiny, kHuge, "tolerance");
        require_between(stiffness, 0, kHuge, "stiffness");
        Ellipse like{0, 0, 1, 1, 0};
        if (!shape.is_none()) from_python(shape, like);
        return shape_or_none(
            without_gil([&] { return fit_ellipse_robust(samples, tolerance, stiffness, like); }));
      },
      "points"_a, "weights"_a = py::none(), py::kw_only(), "tolerance"_a, "stiffness"_a = 0.02,
      "shape"_a = py::none());

  def_documented(
      module, "fit_lid",
      [](py::object points, py::object weights, double tolerance, bool upper) {
        const auto samples = to_samples(points, weights);
        require_between(tolerance, kTiny, kHuge, "tolerance");
        return shape_or_none(without_gil([&] { return fit_lid(samples, tolerance, upper); }));
      },
      "points"_a, "weights"_a = py::none(), py::kw_only(), "tolerance"_a, "upper"_a);

  def_documented(
      module, "paint_labels",
      [](std::pair<py::ssize_t, py::ssize_t> shape, Ellipse pupil, Ellipse iris, Eyelids eyelids,
         py::object occlusion, py::object window) {
        Window place{0, 0, 1};
        if (!window.is_none()) from_python(window, place);
        std::optional<Input<uint8_t>> cover;
        if (!occlusion.is_none()) cover.emplace(occlusion, "occlusion");
        const View<const uint8_t> view = cover ? cover->view() : View<const uint8_t>{};
        const Output<uint8_t> labels(shape.first, shape.second);
        without_gil([&] { paint_labels(pupil, iris, eyelids, view, place, labels.view); });
        return labels.array;
      },
      "shape"_a, "pupil"_a, "iris"_a, "eyelids"_a, "occlusion"_a = py::none(), "window"_a = py::none());
}

}  // namespace irisfast::bindings
