#include "bindings/arguments.hpp"
#include "imgproc/grey.hpp"
#include "imgproc/resample.hpp"
#include "imgproc/unwrap.hpp"

namespace irisfast::bindings {

using std::uint8_t;
using Size = std::pair<py::ssize_t, py::ssize_t>;

void bind_sampling(py::module_ module) {
  module.def(
      "to_grey",
      [](py::object image) {
        const Input<uint8_t> colour(image, "image", 3);
        const int channels = colour.shape(2);
        require(channels == 3 || channels == 4, "image must have 3 or 4 channels");
        const Output<uint8_t> grey(colour.shape(0), colour.shape(1));
        const std::size_t pixels = colour.size() / channels;
        without_gil([&] { IRISFAST_DISPATCH(to_grey)(colour.data(), channels, pixels, grey.view.data); });
        return grey.array;
      },
      "image"_a, "The mean of the three colour channels of a uint8 image.");

  module.def(
      "resample",
      [](py::object image, Window window, Size shape) {
        const Input<uint8_t> in(image, "image");
        const Output<uint8_t> out(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(resample)(in.view(), window, out.view); });
        return out.array;
      },
      "image"_a, "window"_a, "shape"_a, "Crop and scale a uint8 image without aliasing.");

  module.def(
      "unwrap",
      [](py::object image, Ellipse inner, Ellipse outer, Size shape) {
        const Input<uint8_t> in(image, "image");
        const Output<uint8_t> sheet(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(unwrap)(in.view(), inner, outer, sheet.view); });
        return sheet.array;
      },
      "image"_a, "inner"_a, "outer"_a, "shape"_a, "The polar sheet of a uint8 image between two ellipses.");
}

}  // namespace irisfast::bindings
