#include "bindings/arguments.hpp"
#include "bindings/documented.hpp"
#include "imgproc/grey.hpp"
#include "imgproc/resample.hpp"
#include "imgproc/unwrap.hpp"

namespace irisfast::bindings {

using std::uint8_t;
using Size = std::pair<py::ssize_t, py::ssize_t>;

void bind_sampling(py::module_ module) {
  def_documented(
      module, "to_grey",
      [](py::object image) {
        const Input<uint8_t> colour(image, "image", 3);
        const int channels = colour.shape(2);
        require(channels == 3 || channels == 4, "image must have 3 or 4 channels");
        const Output<uint8_t> grey(colour.shape(0), colour.shape(1));
        const std::size_t pixels = colour.size() / channels;
        without_gil([&] { IRISFAST_DISPATCH(to_grey)(colour.data(), channels, pixels, grey.view.data); });
        return grey.array;
      },
      "image"_a);

  def_documented(
      module, "narrow",
      [](py::object words, int shift) {
        const Input<std::uint16_t> in(words, "words");
        require_between(shift, 0, 8, "shift");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(narrow)(in.data(), shift, in.size(), out.view.data); });
        return out.array;
      },
      "words"_a, "shift"_a);

  def_documented(
      module, "resample",
      [](py::object image, Window window, Size shape) {
        const Input<uint8_t> in(image, "image");
        const Output<uint8_t> out(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(resample)(in.view(), window, out.view); });
        return out.array;
      },
      "image"_a, "window"_a, "shape"_a);

  def_documented(
      module, "unwrap",
      [](py::object image, Ellipse inner, Ellipse outer, Size shape) {
        const Input<uint8_t> in(image, "image");
        const Output<uint8_t> sheet(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(unwrap)(in.view(), inner, outer, sheet.view); });
        return sheet.array;
      },
      "image"_a, "inner"_a, "outer"_a, "shape"_a);
}

}  // namespace irisfast::bindings
