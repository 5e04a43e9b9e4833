#include "bindings/points.hpp"
#include "geometry/paint.hpp"

namespace irisfast::bindings {

using std::uint8_t;

void bind_geometry(py::module_ module) {
  static constexpr double kTiny = 1e-6, kHuge = 1e6;

  module.def(
      "fit_ellipse",
      [](py::object points, py::object weights) {
        const auto samples = to_samples(points, weights);
        return shape_or_none(without_gil([&] { return fit_ellipse(samples); }));
      },
      "points"_a, "weights"_a = py::none(),
      "Fitzgibbon's direct least-squares ellipse through Nx2 (x, y) points, or None if they define none.");

  module.def(
      "fit_ellipse_robust",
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
      "shape"_a = py::none(),
      "The ellipse that most points lie within `tolerance` of, or None. `stiffness` pulls its proportions "
      "towards those of `shape` (a circle by default): 0 is free, 1000 fixed.");

  module.def(
      "fit_lid",
      [](py::object points, py::object weights, double tolerance, bool upper) {
        const auto samples = to_samples(points, weights);
        require_between(tolerance, kTiny, kHuge, "tolerance");
        return shape_or_none(without_gil([&] { return fit_lid(samples, tolerance, upper); }));
      },
      "points"_a, "weights"_a = py::none(), py::kw_only(), "tolerance"_a, "upper"_a,
      "The parabola that most points lie within `tolerance` of, never arched into the eye, or None.");

  module.def(
      "paint_labels",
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
      "shape"_a, "pupil"_a, "iris"_a, "eyelids"_a, "occlusion"_a = py::none(), "window"_a = py::none(),
      "Labels of iris and pupil between the lids. Iris takes the label of `occlusion`, a plane that covers "
      "`window`, where that is not 0.");
}

}  // namespace irisfast::bindings
