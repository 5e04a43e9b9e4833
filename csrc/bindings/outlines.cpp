#include "bindings/documented.hpp"
#include "bindings/points.hpp"
#include "labelling/rays.hpp"
#include "labelling/regions.hpp"
#include "locate/evidence.hpp"
#include "locate/locate.hpp"
#include "locate/ring.hpp"

namespace irisfast::bindings {

using std::uint8_t;
using Pair = std::pair<double, double>;

namespace {

Point to_point(Pair xy, const char* name) {
  require_between(xy.first, -kFarthestPoint, kFarthestPoint, name);
  require_between(xy.second, -kFarthestPoint, kFarthestPoint, name);
  return {xy.first, xy.second};
}

}  // namespace

void bind_outlines(py::module_ module) {
  static constexpr int kMaxRays = 100'000;

  def_documented(
      module, "locate_eye",
      [](py::object image) -> py::object {
        const Input<uint8_t> in(image, "image");
        const auto eye = without_gil([&] { return locate_eye(in.view()); });
        if (!eye) return py::none();
        return py::make_tuple(eye->pupil, eye->iris);
      },
      "image"_a);

  module.attr("WHOLE_AREA") = kWholeArea;
  module.attr("WHOLE_GLINT_SIDE") = kWholeGlintSide;
  module.attr("LEAST_DILATION") = kLeastDilation;
  module.attr("USUAL_DILATION") = kUsualDilation;
  module.attr("MOST_DILATION") = kMostDilation;

  def_documented(
      module, "ring_oddness",
      [](py::object even, py::object glints, Ellipse pupil, Ellipse iris) {
        const Input<uint8_t> in(even, "even"), sunk = shaped_like(in, glints, "glints");
        return without_gil([&] { return ring_oddness(in.view(), sunk.view(), pupil, iris); });
      },
      "even"_a, "glints"_a, "pupil"_a, "iris"_a);

  def_documented(
      module, "weigh_evidence",
      [](py::object image, Ellipse pupil, Ellipse iris) {
        const Input<uint8_t> in(image, "image");
        const EyeEvidence found = without_gil([&] { return weigh_evidence(in.view(), pupil, iris); });
        return py::dict("contrast"_a = found.contrast, "pupil_edge"_a = found.pupil_edge,
                        "limbus_edge"_a = found.limbus_edge, "left_edge"_a = found.left_edge,
                        "right_edge"_a = found.right_edge, "lower_edge"_a = found.lower_edge,
                        "iris_shade"_a = found.iris_shade, "pattern"_a = found.pattern,
                        "surround"_a = found.surround, "clutter"_a = found.clutter);
      },
      "image"_a, "pupil"_a, "iris"_a);

  def_documented(
      module, "choose_pupil",
      [](py::object labels, double max_eccentricity) {
        const Input<uint8_t> in(labels, "labels");
        require_between(max_eccentricity, 0, 1, "max_eccentricity");
        return shape_or_none(without_gil([&] { return choose_pupil(in.view(), max_eccentricity); }));
      },
      "labels"_a, "max_eccentricity"_a);

  def_documented(
      module, "keep_rooted",
      [](py::object mask, Eyelids eyelids, double reach) {
        const Input<uint8_t> in(mask, "mask");
        require_between(reach, 0, kMaxElements, "reach");
        const Output<uint8_t, bool> out(in.shape(0), in.shape(1));
        without_gil([&] { keep_rooted(in.view(), eyelids, reach, out.view); });
        return out.array;
      },
      "mask"_a, "eyelids"_a, "reach"_a = 0.0);

  def_documented(
      module, "cast_rays",
      [](py::object labels, Pair origin, std::pair<uint8_t, uint8_t> step, Ellipse expected, double band,
         int count) {
        const Input<uint8_t> in(labels, "labels");
        const Point from = to_point(origin, "origin");
        require_between(band, 0, 10, "band");
        require_between(count, 1, kMaxRays, "count");
        return from_samples(without_gil([&] {
          return cast_rays(in.view(), from, Label{step.first}, Label{step.second}, expected, band, count);
        }));
      },
      "labels"_a, "origin"_a, "step"_a, "expected"_a, "band"_a, "count"_a = 360);

  def_documented(
      module, "mirror_points",
      [](py::object points, py::object weights, Pair centre, int count, double share) {
        const auto samples = to_samples(points, weights);
        const Point about = to_point(centre, "centre");
        require_between(count, 1, kMaxRays, "count");
        require_between(share, 0, 1, "share");
        return from_samples(without_gil([&] { return mirror_points(samples, about, count, share); }));
      },
      "points"_a, "weights"_a, "centre"_a, "count"_a = 360, "share"_a = 1.0);

  def_documented(
      module, "snap_to_edges",
      [](py::object image, py::object points, py::object weights, Pair centre, int reach, int width,
         double half) {
        const Input<uint8_t> in(image, "image");
        const auto samples = to_samples(points, weights);
        const Point from = to_point(centre, "centre");
        require_between(reach, 0, kMaxSnapReach, "reach");
        require_between(width, 1, kMaxSnapReach, "width");
        require_between(half, 0, 255, "half");
        return from_samples(
            without_gil([&] { return snap_to_edges(in.view(), samples, from, reach, width, half); }));
      },
      "image"_a, "points"_a, "weights"_a, "centre"_a, "reach"_a, "width"_a, "half"_a);
}

}  // namespace irisfast::bindings
