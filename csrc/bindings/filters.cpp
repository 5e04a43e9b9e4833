#include <optional>

#include "bindings/documented.hpp"
#include "imgproc/specular.hpp"
#include "imgproc/texture.hpp"
#include "imgproc/tones.hpp"

namespace irisfast::bindings {
namespace {

using std::uint8_t;
using RingWeights = std::pair<double, double>;
using SectorWeights = std::optional<std::vector<double>>;

// The paper's values.
constexpr RingWeights kRingWeights{1.0, 0.75};
constexpr int kSectors = 8;
constexpr double kLargestWeight = 1e6;

// The filters keep padded rows, which would dwarf a picture that is very long and a pixel wide.
constexpr int kLongestSide = 1 << 16;

template <class T>
Input<T> picture(py::handle value, const char* name) {
  const Input<T> array(value, name);
  if (array.shape(0) <= kLongestSide && array.shape(1) <= kLongestSide) return array;
  throw std::invalid_argument(name + (" is too large: no side may exceed " + std::to_string(kLongestSide)));
}

void require_odd(py::ssize_t side, int most, const char* name) {
  require_between(static_cast<double>(side), 1, most, name);
  require(side % 2 == 1, name + (" must be odd, not " + std::to_string(side)));
}

Plane<float> checked_rings(double inner, double outer, RingWeights rings, const SectorWeights& given) {
  require_between(outer, 0, kMaxRingRadius, "outer_radius");
  require_between(inner, 0, outer, "inner_radius");
  require_between(rings.first, 0, kLargestWeight, "ring_weights");
  require_between(rings.second, 0, kLargestWeight, "ring_weights");
  const std::vector<double> sectors = given.value_or(std::vector<double>(kSectors, 1.0 / kSectors));
  require(!sectors.empty(), "sector_weights is empty");
  for (const double weight : sectors) require_between(weight, 0, kLargestWeight, "sector_weights");
  return ring_weights({inner, outer, rings.first, rings.second, sectors});
}

Footprint checked_disc(double radius, const char* name) {
  require_between(radius, 0, kMaxFootprintReach, name);
  return Footprint::disc(radius);
}

Footprint checked_footprint(py::handle size) {
  try {
    if (!py::isinstance<py::sequence>(size)) return checked_disc(size.cast<double>(), "a disc's radius");
    const auto [height, width] = size.cast<std::pair<int, int>>();
    require_odd(height, 2 * kMaxFootprintReach + 1, "a rectangle's height");
    require_odd(width, 2 * kMaxFootprintReach + 1, "a rectangle's width");
    return Footprint::rectangle(height, width);
  } catch (const py::cast_error&) {
    throw std::invalid_argument("size must be a disc's radius or a rectangle's (height, width)");
  }
}

void bind_texture(py::module_& module) {
  def_documented(
      module, "gradient_magnitude",
      [](py::object image) {
        const auto in = picture<uint8_t>(image, "image");
        const Output<float> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(gradient_magnitude)(in.view(), out.view); });
        return out.array;
      },
      "image"_a);

  def_documented(
      module, "gradient_covariance",
      [](py::object image, py::ssize_t window) -> py::object {
        const auto in = picture<uint8_t>(image, "image");
        require_odd(window, kMaxTextureWindow, "window");
        const int height = in.shape(0), width = in.shape(1);
        const Output<float> out(3 * height, width);
        const auto plane = [&](int index) { return out.view.part(index * height, 0, height, width); };
        without_gil([&] {
          IRISFAST_DISPATCH(gradient_covariance)(in.view(), static_cast<int>(window), plane(0), plane(1),
                                                 plane(2));
        });
        return out.array.attr("reshape")(3, height, width);
      },
      "image"_a, "window"_a = 3);

  def_documented(
      module, "min_eigenvalue",
      [](py::object image, py::ssize_t window) {
        const auto in = picture<uint8_t>(image, "image");
        require_odd(window, kMaxTextureWindow, "window");
        const Output<float> out(in.shape(0), in.shape(1));
        without_gil(
            [&] { IRISFAST_DISPATCH(min_eigenvalue)(in.view(), static_cast<int>(window), out.view); });
        return out.array;
      },
      "image"_a, "window"_a = 3);

  def_documented(
      module, "ring_histogram",
      [](py::object values, double inner, double outer, RingWeights rings, const SectorWeights& sectors) {
        const auto in = picture<float>(values, "values");
        const Plane<float> weights = checked_rings(inner, outer, rings, sectors);
        const Output<float> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(ring_histogram)(in.view(), weights, out.view); });
        return out.array;
      },
      "values"_a, "inner_radius"_a, "outer_radius"_a, "ring_weights"_a = kRingWeights,
      "sector_weights"_a = py::none());

  def_documented(
      module, "texture_map",
      [](py::object image, double inner, double outer, double threshold, py::ssize_t window,
         RingWeights rings, const SectorWeights& sectors, bool normalize) {
        const auto in = picture<uint8_t>(image, "image");
        require_odd(window, kMaxTextureWindow, "window");
        require(threshold >= 0, "threshold must be a number that is not negative");
        const Plane<float> weights = checked_rings(inner, outer, rings, sectors);
        const Output<float> out(in.shape(0), in.shape(1));
        without_gil([&] {
          IRISFAST_DISPATCH(texture_map)(in.view(), static_cast<int>(window), static_cast<float>(threshold),
                                         weights, normalize, out.view);
        });
        return out.array;
      },
      "image"_a, "inner_radius"_a = 3.0, "outer_radius"_a = 6.0, "threshold"_a = 50.0, "window"_a = 3,
      "ring_weights"_a = kRingWeights, "sector_weights"_a = py::none(), "normalize"_a = true);
}

void bind_specular(py::module_& module) {
  def_documented(
      module, "fill_specular",
      [](py::object image, py::object mask) {
        const auto in = picture<uint8_t>(image, "image");
        const auto hidden = shaped_like(in, mask, "mask");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(fill_specular)(in.view(), hidden.view(), out.view); });
        return out.array;
      },
      "image"_a, "mask"_a);

  def_documented(
      module, "remove_specular",
      [](py::object image, double threshold, double grow) {
        const auto in = picture<uint8_t>(image, "image");
        require_between(threshold, 0, 255, "threshold");
        const Footprint around = checked_disc(grow, "grow");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        const Output<uint8_t, bool> mask(in.shape(0), in.shape(1));
        without_gil([&] {
          IRISFAST_DISPATCH(find_specular)(in.view(), static_cast<int>(threshold), around, mask.view);
          IRISFAST_DISPATCH(fill_specular)(in.view(), mask.view, out.view);
        });
        return py::make_tuple(out.array, mask.array);
      },
      "image"_a, "threshold"_a = 240.0, "grow"_a = 3.0);
}

void bind_tones(py::module_& module) {
  def_documented(
      module, "even_tones",
      [](py::object image, py::object opened) {
        const Input<uint8_t> in(image, "image"), floor = shaped_like(in, opened, "opened");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        without_gil(
            [&] { even_tones(in.view(), floor.view(), out.view, Plane<uint8_t>(in.shape(0), in.shape(1))); });
        return out.array;
      },
      "image"_a, "opened"_a);

  def_documented(
      module, "even_view",
      [](py::object image, py::ssize_t glint_side) {
        const auto in = picture<uint8_t>(image, "image");
        require_odd(glint_side, 2 * kMaxFootprintReach + 1, "glint_side");
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        const Output<uint8_t, bool> glints(in.shape(0), in.shape(1));
        without_gil([&] { even_view(in.view(), static_cast<int>(glint_side), out.view, glints.view); });
        return py::make_tuple(out.array, glints.array);
      },
      "image"_a, "glint_side"_a);
}

void bind_morphology(py::module_& module, const char* name, Morphology operation) {
  def_documented(
      module, name,
      [operation](py::object image, py::object size) -> py::object {
        const auto in = picture<uint8_t>(image, "image");
        const Footprint footprint = checked_footprint(size);
        const Output<uint8_t> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(morphology)(operation, in.view(), footprint, out.view); });
        if (py::array::ensure(image).dtype().kind() != 'b') return out.array;
        return out.array.attr("view")(py::dtype::of<bool>());
      },
      "image"_a, "size"_a);
}

}  // namespace

void bind_filters(py::module_ module) {
  bind_texture(module);
  bind_specular(module);
  bind_tones(module);
  bind_morphology(module, "dilate", Morphology::dilate);
  bind_morphology(module, "erode", Morphology::erode);
  bind_morphology(module, "opening", Morphology::open);
  bind_morphology(module, "closing", Morphology::close);
}

}  // namespace irisfast::bindings
