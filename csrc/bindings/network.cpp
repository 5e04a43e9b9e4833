#include "network/network.hpp"

#include "bindings/arguments.hpp"
#include "network/boundaries.hpp"
#include "network/maps.hpp"

namespace irisfast::bindings {
namespace {

using std::uint8_t;
using Size = std::pair<int, int>;

constexpr int kLongestMapSide = 4096;

Network build_network(py::iterable layers, std::optional<int> planes) {
  require(!planes || *planes > 0, "planes must be positive");
  Network network(planes.value_or(std::numeric_limits<int>::max()));
  for (py::handle layer : layers) {
    const Input<std::int8_t> weights(layer.attr("weights"), "weights", 4);
    const Input<float> scale(layer.attr("scale"), "scale", 1), bias(layer.attr("bias"), "bias", 1);
    const auto whole = [&](const char* name) { return layer.attr(name).cast<int>(); };
    network.add({whole("kind"),
                 whole("source"),
                 whole("skip"),
                 layer.attr("unit").cast<double>(),
                 weights.shape(0),
                 weights.shape(1),
                 weights.shape(2),
                 weights.shape(3),
                 {weights.data(), weights.size()},
                 {scale.data(), scale.size()},
                 {bias.data(), bias.size()}});
  }
  return network;
}

py::list run_network(const Network& network, py::object image, Window window, Size shape) {
  const Input<uint8_t> in(image, "image");
  py::list arrays;
  std::vector<float*> outputs;
  for (const auto& [channels, height, width] : network.output_shapes(shape.first, shape.second)) {
    py::array_t<float> array({channels, height, width});
    outputs.push_back(array.mutable_data());
    arrays.append(array);
  }
  without_gil([&] { network.run(in.view(), window, shape.first, shape.second, outputs); });
  return arrays;
}

// A stack of at least `planes` maps. A network's are always finite, and a check would cost more than
// reading them does, so the readers of an eye's maps are written to survive any value.
struct Maps {
  Maps(py::handle value, int planes, bool check_finite = false)
      : in(value, "maps", 3, /*may_be_empty=*/false, check_finite), height(in.shape(1)), width(in.shape(2)) {
    require(in.shape(0) >= planes, "maps has too few planes");
    require_between(std::min(height, width), 2, kLongestMapSide, "the shorter side of maps");
    require_between(std::max(height, width), 2, kLongestMapSide, "the longer side of maps");
  }

  View<const float> plane(int i) const { return {in.data() + i * height * width, height, width, width}; }
  EyeMaps eye() const { return {in.data(), height, width}; }

  Input<float> in;
  int height, width;
};

}  // namespace

void bind_network(py::module_ module) {
  const auto four_from = [](int first) { return py::slice(first, first + 4, 1); };
  module.attr("PUPIL_MAP") = EyeMaps::kPupil;
  module.attr("LIMBUS_MAP") = EyeMaps::kLimbus;
  module.attr("VISIBLE_MAP") = EyeMaps::kVisible;
  module.attr("OPENING_MAP") = EyeMaps::kOpening;
  module.attr("LASH_MAP") = four_from(EyeMaps::kLashes);
  module.attr("GLINT_MAP") = four_from(EyeMaps::kGlints);
  module.attr("MAPS") = EyeMaps::kPlanes;
  module.attr("SCORE") = int{kScore};
  module.attr("OFFSET_X") = int{kOffsetX};
  module.attr("OFFSET_Y") = int{kOffsetY};
  module.attr("LOG_RADIUS") = int{kLogRadius};

  py::class_<Network>(module, "Network", py::module_local(), "An 8-bit convolutional network.")
      .def(py::init(&build_network), "layers"_a, "planes"_a = py::none(),
           "Packs `layers`. With `planes`, only that many of each output's channels are written.")
      .def(
          "output_shapes",
          [](const Network& network, Size shape) { return network.output_shapes(shape.first, shape.second); },
          "shape"_a, "The (C, H, W) of each output for an input of `shape`.")
      .def("__call__", &run_network, "image"_a, "window"_a, "shape"_a,
           "Each output layer's CxHxW values, for a window of a uint8 image resampled to `shape`.");

  module.def(
      "find_candidates",
      [](py::object cells, int count, double least) {
        const Maps maps(cells, kCellPlanes, /*check_finite=*/true);
        require_between(count, 1, 64, "count");
        const View<const float> planes[] = {maps.plane(0), maps.plane(1), maps.plane(2), maps.plane(3)};
        py::list found;
        for (const Candidate& c : without_gil([&] { return find_candidates(planes, count, least); })) {
          found.append(py::make_tuple(c.x, c.y, c.radius, c.score));
        }
        return found;
      },
      "cells"_a, "count"_a, "least"_a,
      "The (x, y, radius, log odds) of the locator's best irises, in cells.");

  module.def(
      "fit_outlines",
      [](py::object value, Window window, int rays) -> py::object {
        const Maps maps(value, EyeMaps::kPlanes);
        require_between(rays, 8, 3600, "rays");
        const auto fitted = without_gil([&] { return fit_outlines(maps.eye(), rays); });
        if (!fitted) return py::none();
        const auto& [pupil, iris, lids] = *fitted;
        const MapAreas a = IRISFAST_DISPATCH(weigh_maps)(maps.eye(), pupil, iris);
        const double cell = window.step * window.step;
        return py::make_tuple(
            window.to_input(pupil), window.to_input(iris),
            Eyelids{window.to_input(lids.upper), window.to_input(lids.lower)},
            py::make_tuple(cell * a.pupil_band, cell * a.limbus_band, cell * a.pupil_misfit,
                           cell * a.limbus_misfit, cell * a.shown_iris, cell * a.shown_pupil));
      },
      "maps"_a, "window"_a, "rays"_a,
      "The pupil, limbus and lids in the segmenter's maps, and six areas, in the input's pixels; or None. "
      "The areas are where each border's map is undecided, where it disagrees with its ellipse, and the iris "
      "and the pupil that show.");

  module.def(
      "snap_pupil",
      [](py::object image, Ellipse pupil, Ellipse iris, Eyelids eyelids, int rays) {
        const Input<uint8_t> in(image, "image");
        require_between(rays, 8, 3600, "rays");
        return without_gil([&] { return snap_pupil(in.view(), pupil, iris, eyelids, rays); });
      },
      "image"_a, "pupil"_a, "iris"_a, "eyelids"_a, "rays"_a, "The pupil refitted to the image's own edges.");

  module.def(
      "paint_maps",
      [](py::object value, Window window, Ellipse pupil, Ellipse iris, py::object image) -> py::object {
        const Maps maps(value, EyeMaps::kPlanes);
        const Input<uint8_t> in(image, "image");
        const Box box = painted_box(maps.eye(), window, iris, in.shape(0), in.shape(1));
        if (box.height == 0 || box.width == 0) return py::none();
        const Output<uint8_t> labels(box.height, box.width);
        const bool has_iris = without_gil([&] {
          return IRISFAST_DISPATCH(paint_maps)(maps.eye(), window, pupil, iris, in.view(), box, labels.view);
        });
        if (!has_iris) return py::none();
        return py::make_tuple(labels.array, box.top, box.left);
      },
      "maps"_a, "window"_a, "pupil"_a, "iris"_a, "image"_a,
      "The labels of a box round the iris, and its top and left in the image. None if no iris is usable.");
}

}  // namespace irisfast::bindings
