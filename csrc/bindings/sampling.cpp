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
      "image"_a, R"(The rounded mean of an image's colour channels, which does not depend on their order.

Args:
    image: HxWx3 or HxWx4 uint8. A fourth channel is ignored.

Returns:
    HxW uint8.

Raises:
    ArgumentError: The image is empty, or has another type or shape.
)");

  module.def(
      "narrow",
      [](py::object words, int shift) {
        const Input<std::uint16_t> in(words, "words");
        require_between(shift, 0, 8, "shift");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(narrow)(in.data(), shift, in.size(), out.view.data); });
        return out.array;
      },
      "words"_a, "shift"_a, R"(Bring 16-bit samples to 8 bits.

Args:
    words: HxW uint16.
    shift: The number of low bits to drop, from 0 to 8.

Returns:
    HxW uint8, with 255 where a shifted sample does not fit.

Raises:
    ArgumentError: The array is empty or has another type or shape, or the shift is out of range.
)");

  module.def(
      "resample",
      [](py::object image, Window window, Size shape) {
        const Input<uint8_t> in(image, "image");
        const Output<uint8_t> out(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(resample)(in.view(), window, out.view); });
        return out.array;
      },
      "image"_a, "window"_a, "shape"_a, R"(Crop and scale an image without aliasing.

Args:
    image: HxW uint8.
    window: Where the result's first pixel lies in the image, and the step between pixels, in image pixels.
    shape: The result's height and width.

Returns:
    A uint8 array of that shape.

Raises:
    ArgumentError: The image, the window or the shape is empty or out of range.
)");

  module.def(
      "unwrap",
      [](py::object image, Ellipse inner, Ellipse outer, Size shape) {
        const Input<uint8_t> in(image, "image");
        const Output<uint8_t> sheet(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(unwrap)(in.view(), inner, outer, sheet.view); });
        return sheet.array;
      },
      "image"_a, "inner"_a, "outer"_a, "shape"_a, R"(Sample the ring between two ellipses as a polar sheet.

Args:
    image: HxW uint8.
    inner: The boundary beside the first row, in image pixels.
    outer: The boundary beside the last row.
    shape: The sheet's rows, which run outwards, and its columns, which make one turn.

Returns:
    A uint8 array of that shape.

Raises:
    ArgumentError: The image, an ellipse or the shape is empty or out of range.
)");
}

}  // namespace irisfast::bindings
