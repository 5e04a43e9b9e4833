#include "bindings/arguments.hpp"
#include "video/change.hpp"
#include "video/pupil.hpp"

namespace irisfast::bindings {

using std::uint8_t;

void bind_video(py::module_ module) {
  module.def(
      "measure_pupil",
      [](py::object image, Ellipse guess, Ellipse shape, Eyelids eyelids, bool bright,
         bool soft) -> py::object {
        const Input<uint8_t> in(image, "image");
        const auto found =
            without_gil([&] { return measure_pupil(in.view(), guess, shape, eyelids, {bright, soft}); });
        if (!found) return py::none();
        return py::make_tuple(found->ellipse, found->shown, found->contrast);
      },
      "image"_a, "guess"_a, "shape"_a, "eyelids"_a, "bright"_a, "soft"_a,
      R"(Fit the pupil to a picture's own edges.

Args:
    image: HxW uint8.
    guess: An Ellipse within about 0.4 radii of the pupil's edge.
    shape: A partly hidden pupil is drawn towards the proportions of this Ellipse.
    eyelids: Edges beyond these Eyelids are left out.
    bright: Whether the pupil is brighter than the iris.
    soft: Whether to average over more pixels, for a blurred or faint edge.

Returns:
    The Ellipse, the share of its outline that lies on a clear edge, and the step across
    that edge in grey levels. None if no ellipse fits.

Raises:
    ArgumentError: The image is not HxW uint8, or a shape is not finite.
)");

  module.def(
      "measure_change",
      [](py::object before, py::object after) {
        const Input<uint8_t> old(before, "before"), now(after, "after");
        require(old.shape(0) == now.shape(0) && old.shape(1) == now.shape(1),
                "before and after must have one shape");
        require_between(std::min(old.shape(0), old.shape(1)), 3, 256, "the shorter side");
        require_between(std::max(old.shape(0), old.shape(1)), 3, 256, "the longer side");
        const Change change = IRISFAST_DISPATCH(measure_change)(old.view(), now.view());
        return py::make_tuple(change.dx, change.dy, change.amount);
      },
      "before"_a, "after"_a,
      R"(Compare two small pictures, whatever their exposure.

Args:
    before: HxW uint8, with sides of 3 to 256 pixels. The outermost pixels only give slopes.
    after: The same place, later.

Returns:
    How far the content has moved in x and y, which holds up to about a pixel, and the root
    mean square difference that is left, over the pictures' contrast: 0 for the same picture,
    and 1.4 for unrelated ones.

Raises:
    ArgumentError: The pictures are not uint8 of one such shape.
)");
}

}  // namespace irisfast::bindings
