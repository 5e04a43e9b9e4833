#include <limits>

#include "bindings/documented.hpp"
#include "circles/integro_differential.hpp"
#include "circles/polar.hpp"
#include "labelling/limbus_terms.hpp"

namespace irisfast::bindings {
namespace {

using std::uint8_t;
using Size = std::pair<int, int>;
using Range = std::pair<double, double>;
using Grid = std::array<double, 4>;

constexpr double kFarthest = 1e6;
constexpr int kLongestSide = 1 << 14;  // of an accumulator
constexpr int kMostCircles = 1000;
constexpr int kLongestContour = 1024;
constexpr int kLargestSheet = 1024;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct EdgeTable : Input<float> {
  explicit EdgeTable(py::handle value) : Input(value, "edges", 2, true) {
    require(shape(0) == kEdgeRows, "edges must have five rows: x, y, normal x, normal y and weight");
  }
};

void check_sides(Size shape, int longest) {
  require_between(shape.first, 1, longest, "the height");
  require_between(shape.second, 1, longest, "the width");
}

CircleSearch circle_search(Size shape, Range radii, int count) {
  check_sides(shape, kLongestSide);
  require_between(radii.first, 1, kLongestSide, "the least radius");
  require_between(radii.second, radii.first, kLongestSide, "the greatest radius");
  require_between(count, 1, kMostCircles, "count");
  return {shape.first, shape.second, static_cast<float>(radii.first), static_cast<float>(radii.second),
          count};
}

ContourOptions contour_options(int limit, double side_bias) {
  require_between(limit, 1, 255, "limit");
  require_between(side_bias, 0, 1, "side_bias");
  return {limit, static_cast<float>(side_bias)};
}

PolarGrid polar_grid(Grid grid, Size shape) {
  constexpr double kFinestStep = 0.005, kWidestSpan = 10;
  check_sides(shape, kLargestSheet);
  require_between(grid[0], -kFarthest, kFarthest, "the grid's x");
  require_between(grid[1], -kFarthest, kFarthest, "the grid's y");
  require_between(grid[2], 1 / kFarthest, kFarthest, "the grid's inner radius");
  require_between(grid[3], kFinestStep, kWidestSpan / shape.second, "the grid's step");
  return {grid[0], grid[1], grid[2], grid[3]};
}

py::array_t<float> circle_table(const BestCircles& circles) {
  return py::array_t<float>({circles.size(), 4}, &circles.begin()->x);
}

template <class Kernel>
py::array_t<float> sheet_votes(py::handle sheet, double level, const char* name, Kernel kernel) {
  const Input<uint8_t> in(sheet, "sheet");
  require_between(level, 1 / kFarthest, kFarthest, name);
  const Output<float> votes(in.shape(0), in.shape(1));
  without_gil([&] { kernel(in.view(), level, votes.view); });
  return votes.array;
}

void bind_hough(py::module_ module) {
  def_documented(
      module, "edge_points",
      [](py::object image, double threshold, double side_bias, py::object weights, bool thin) {
        const Input<uint8_t> in(image, "image");
        require_between(threshold, 0, kFarthest, "threshold");
        require_between(side_bias, 0, 1, "side_bias");
        EdgeOptions options{static_cast<float>(threshold), static_cast<float>(side_bias), {}, thin};
        std::optional<Input<float>> map;
        if (!weights.is_none())
          options.weights = map.emplace(shaped_like<float>(in, weights, "weights")).view();
        const Plane<float> room(kEdgeRows, in.size());
        const int count =
            without_gil([&] { return IRISFAST_DISPATCH(edge_points)(in.view(), options, room); });
        py::array_t<float> edges({int{kEdgeRows}, count});
        for (int i = 0; i < kEdgeRows; ++i)
          std::copy_n(room.row(i), count, edges.mutable_data() + std::ptrdiff_t{i} * count);
        return edges;
      },
      "image"_a, "threshold"_a, py::kw_only(), "side_bias"_a = 0, "weights"_a = py::none(), "thin"_a = true);

  def_documented(
      module, "hough_accumulator",
      [](py::object edges, Size shape, double radius, double cell) {
        const EdgeTable table(edges);
        check_sides(shape, kLongestSide);
        require_between(radius, -kFarthest, kFarthest, "radius");
        require_between(cell, 1 / kFarthest, kFarthest, "cell");
        const Output<float> votes(shape.first, shape.second);
        without_gil([&] {
          std::fill_n(votes.view.data, shape.first * shape.second, 0.0f);
          IRISFAST_DISPATCH(hough_accumulate)(table.view(), radius, cell, votes.view);
        });
        return votes.array;
      },
      "edges"_a, "shape"_a, "radius"_a, "cell"_a = 1);

  def_documented(
      module, "hough_circles",
      [](py::object edges, Size shape, Range radii, int count, bool bright_too) {
        const EdgeTable table(edges);
        const CircleSearch search = circle_search(shape, radii, count);
        return circle_table(
            without_gil([&] { return IRISFAST_DISPATCH(hough_circles)(table.view(), search, bright_too); }));
      },
      "edges"_a, "shape"_a, "radii"_a, py::kw_only(), "count"_a = 4, "bright_too"_a = false);
}

void bind_integro_differential(py::module_ module) {
  def_documented(
      module, "integro_differential",
      [](py::object image, int radius, int limit, double side_bias) {
        const Input<uint8_t> in(image, "image");
        require_between(radius, 1, kLongestContour, "radius");
        const ContourOptions options = contour_options(limit, side_bias);
        const Output<float> out(in.shape(0), in.shape(1));
        without_gil([&] { IRISFAST_DISPATCH(integro_differential)(in.view(), radius, options, out.view); });
        return out.array;
      },
      "image"_a, "radius"_a, py::kw_only(), "limit"_a = 255, "side_bias"_a = 0);

  def_documented(
      module, "integro_differential_circles",
      [](py::object image, Range radii, int count, int limit, double side_bias) {
        const Input<uint8_t> in(image, "image");
        const CircleSearch search = circle_search({in.shape(0), in.shape(1)}, radii, count);
        const ContourOptions options = contour_options(limit, side_bias);
        return circle_table(without_gil(
            [&] { return IRISFAST_DISPATCH(integro_differential_circles)(in.view(), search, options); }));
      },
      "image"_a, "radii"_a, py::kw_only(), "count"_a = 4, "limit"_a = 255, "side_bias"_a = 0);
}

void bind_polar(py::module_ module) {
  def_documented(
      module, "polar_sheet",
      [](py::object image, Grid grid, Size shape) {
        const Input<uint8_t> in(image, "image");
        require(in.shape(0) > 1 && in.shape(1) > 1, "image must be at least 2x2");
        const PolarGrid checked = polar_grid(grid, shape);
        const Output<uint8_t> sheet(shape.first, shape.second);
        without_gil([&] { IRISFAST_DISPATCH(polar_sheet)(in.view(), checked, sheet.view); });
        return sheet.array;
      },
      "image"_a, "grid"_a, "shape"_a);

  def_documented(
      module, "limbus_terms",
      [](py::object sheet, Grid grid, Size frame) {
        const Input<uint8_t> in(sheet, "sheet");
        const int rays = in.shape(0), columns = in.shape(1);
        require(rays > 1 && columns > 1, "sheet must be at least 2x2");
        const PolarGrid checked = polar_grid(grid, {rays, columns});
        Output<std::int32_t> costs(rays, 2 * columns), right(rays, columns - 1), down(rays - 1, columns);
        without_gil([&] {
          IRISFAST_DISPATCH(limbus_terms)(in.view(), checked, frame.first, frame.second,
                                          {costs.view, right.view, down.view});
        });
        return py::make_tuple(costs.array.reshape({rays, columns, 2}), right.array, down.array);
      },
      "sheet"_a, "grid"_a, "frame"_a);

  def_documented(
      module, "radial_rise",
      [](py::object sheet, double knee) {
        return sheet_votes(sheet, knee, "knee", IRISFAST_DISPATCH(radial_rise));
      },
      "sheet"_a, "knee"_a);

  def_documented(
      module, "radial_edges",
      [](py::object sheet, double threshold) {
        return sheet_votes(sheet, threshold, "threshold", IRISFAST_DISPATCH(radial_edges));
      },
      "sheet"_a, "threshold"_a);

  def_documented(
      module, "polar_hough",
      [](py::object votes, Grid grid, Size frame, Range radii, double reach, Ellipse expected,
         double least_vote, double side_bias, double centre_cost, double unit, double radius_cost,
         double shape_cost, double lopsided_cost) {
        const Input<float> in(votes, "votes");
        const PolarGrid checked = polar_grid(grid, {in.shape(0), in.shape(1)});
        require_between(reach, 0, 0.5, "reach");
        require_between(least_vote, -1, 0, "least_vote");
        require_between(side_bias, 0, 1, "side_bias");
        require_between(centre_cost, 0, kFarthest, "centre_cost");
        require_between(unit, 0, kFarthest, "unit");
        require_between(radius_cost, 0, kFarthest, "radius_cost");
        require_between(shape_cost, 0, kInfinity, "shape_cost");
        require_between(lopsided_cost, 0, 1, "lopsided_cost");
        const BorderSearch search{frame.first, frame.second, radii.first, radii.second,
                                  reach,       side_bias,    expected,    centre_cost,
                                  unit,        radius_cost,  shape_cost,  lopsided_cost};
        const Border border = without_gil(
            [&] { return IRISFAST_DISPATCH(polar_hough)(in.view(), least_vote, checked, search); });
        require(border.score > kNoBorder, "no column of the sheet lies within radii");
        return std::pair{border.ellipse, border.score};
      },
      "votes"_a, "grid"_a, "frame"_a, "radii"_a, "reach"_a, "expected"_a, py::kw_only(), "least_vote"_a = 0,
      "side_bias"_a = 0, "centre_cost"_a = 0, "unit"_a = 0, "radius_cost"_a = 0, "shape_cost"_a = kInfinity,
      "lopsided_cost"_a = 0);
}

}  // namespace

void bind_circles(py::module_ module) {
  module.attr("NO_EDGE_WEIGHT") = kNoEdgeWeight;
  bind_hough(module);
  bind_integro_differential(module);
  bind_polar(module);
}

}  // namespace irisfast::bindings
