#include "bindings/documented.hpp"
#include "labelling/energy.hpp"
#include "labelling/lids.hpp"

namespace irisfast::bindings {
namespace {

using std::int32_t;
using std::uint8_t;

// Runs kernel(view) on new costs, which it sees as rows of width * labels.
template <class T, class Kernel>
py::array costs_for(const Input<T>& image, int labels, Kernel kernel) {
  Output<int32_t> costs(image.shape(0), py::ssize_t{image.shape(1)} * labels);
  without_gil([&] { kernel(costs.view); });
  return costs.array.reshape({image.shape(0), image.shape(1), labels});
}

void bind_levels(py::module_ module) {
  def_documented(
      module, "histogram_peaks",
      [](py::object image, double sigma) {
        const Input<uint8_t> in(image, "image");
        require_between(sigma, 0, 256, "sigma");
        const auto peaks = without_gil([&] { return histogram_peaks(histogram_of(in.view()), sigma); });
        py::list found;
        for (const HistogramPeak& peak : peaks) found.append(py::make_tuple(peak.level, peak.height));
        return found;
      },
      "image"_a, "sigma"_a = 4.0);

  py::options options;
  options.disable_function_signatures();
  py::class_<EyeLevels>(module, "EyeLevels", "The grey levels in and around an eye's two outlines.")
      .def(py::init([](py::object image, Ellipse pupil, Ellipse iris) {
             const Input<uint8_t> in(image, "image");
             return without_gil([&] { return measure_levels(in.view(), pupil, iris); });
           }),
           "image"_a, "pupil"_a, "iris"_a, docstring("EyeLevels.__init__"))
      .def_readonly("pupil_level", &EyeLevels::pupil_level, docstring("EyeLevels.pupil_level"))
      .def_property_readonly(
          "iris_levels",
          [](const EyeLevels& eye) { return py::array_t<float>({2, kIrisRings}, eye.iris_levels[0]); },
          docstring("EyeLevels.iris_levels"))
      .def_property_readonly(
          "outside_levels", [](const EyeLevels& eye) { return py::array_t<float>(2, eye.outside_levels); },
          docstring("EyeLevels.outside_levels"))
      .def_readonly("spread", &EyeLevels::spread, docstring("EyeLevels.spread"))
      .def_readonly("contrast", &EyeLevels::contrast, docstring("EyeLevels.contrast"));
}

}  // namespace

void bind_labelling(py::module_ module) {
  static constexpr double kTiny = 1e-3, kHuge = 1e6;
  static constexpr int kLongestSide = 1024;
  bind_levels(module);

  def_documented(
      module, "find_glints",
      [](py::object image, py::object opened, const EyeLevels& levels) {
        const Input<uint8_t> in(image, "image"), floor = shaped_like(in, opened, "opened");
        const Output<uint8_t, bool> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(find_glints)(in.view(), floor.view(), levels, out.view); });
        return out.array;
      },
      "image"_a, "opened"_a, "levels"_a);

  def_documented(
      module, "dark_strokes",
      [](py::object image, py::object closed, const EyeLevels& levels) {
        const Input<uint8_t> in(image, "image"), ceiling = shaped_like(in, closed, "closed");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(dark_strokes)(in.view(), ceiling.view(), levels, out.view); });
        return out.array;
      },
      "image"_a, "closed"_a, "levels"_a);

  def_documented(
      module, "eyelash_costs",
      [](py::object texture, const EyeLevels& levels, double threshold, py::object image) {
        const Input<float> in(texture, "texture");
        require_between(threshold, kTiny, kHuge, "threshold");
        std::optional<Input<uint8_t>> grey;
        if (!image.is_none()) grey.emplace(image, "image");
        require(!grey || (grey->shape(0) == in.shape(0) && grey->shape(1) == in.shape(1)),
                "image must have the shape of texture");
        const View<const uint8_t> greys = grey ? grey->view() : View<const uint8_t>{};
        return costs_for(in, 2, [&](View<int32_t> out) {
          IRISFAST_DISPATCH(eyelash_costs)(in.view(), greys, levels, threshold, out);
        });
      },
      "texture"_a, "levels"_a, "threshold"_a, "image"_a = py::none());

  def_documented(
      module, "region_costs",
      [](py::object image, py::object eyelashes, const EyeLevels& levels) {
        const Input<uint8_t> in(image, "image"), hidden = shaped_like(in, eyelashes, "eyelashes");
        return costs_for(in, 3, [&](View<int32_t> out) {
          IRISFAST_DISPATCH(region_costs)(in.view(), hidden.view(), levels, out);
        });
      },
      "image"_a, "eyelashes"_a, "levels"_a);

  def_documented(
      module, "potts_weights",
      [](py::object image, double scale, double strength) {
        const Input<uint8_t> in(image, "image");
        require_between(scale, kTiny, kHuge, "scale");
        require_between(strength, 0, kHuge, "strength");
        const auto towards = [&, all = in.view()](int dy, int dx) {
          const int height = all.height - dy, width = all.width - dx;
          py::array_t<int32_t> weights({height, width});
          const View<int32_t> out{weights.mutable_data(), height, width, width};
          without_gil([&] {
            IRISFAST_DISPATCH(potts_weights)(all, all.part(dy, dx, height, width), scale, strength, out);
          });
          return weights;
        };
        return py::make_tuple(towards(0, 1), towards(1, 0));
      },
      "image"_a, "scale"_a, "strength"_a);

  def_documented(
      module, "find_lids",
      [](py::object image, py::object labels, const EyeLevels& levels) {
        const Input<uint8_t> in(image, "image"), regions = shaped_like(in, labels, "labels");
        require(in.shape(0) <= kLongestSide && in.shape(1) <= kLongestSide,
                "image must be a close-up, at most " + std::to_string(kLongestSide) + " pixels each way");
        return without_gil([&] { return IRISFAST_DISPATCH(find_lids)(in.view(), regions.view(), levels); });
      },
      "image"_a, "labels"_a, "levels"_a);
}

}  // namespace irisfast::bindings
