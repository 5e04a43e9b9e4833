#include "bindings/c_api.hpp"

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "circles/hough.hpp"
#include "geometry/fit.hpp"
#include "graphcut/minimise.hpp"
#include "svdd/svdd.hpp"

namespace irisfast::c_api {
namespace {

using std::int32_t;
using std::int64_t;

constexpr int64_t kMaxElements = int64_t{1} << 29;  // keeps every index well inside an int

void check(bool holds, const char* name, const char* cause) {
  if (!holds) throw std::invalid_argument(std::string(name) + " " + cause);
}

template <class T>
View<T> output(T* data, int height, int width, const char* name) {
  check(height >= 0 && width >= 0, name, "has a negative size");
  check(int64_t{height} * width <= kMaxElements, name, "is too large");
  check(data || height == 0 || width == 0, name, "is NULL");
  return {data, height, width, width};
}

template <class T>
View<const T> input(const T* data, int height, int width, const char* name) {
  const View<const T> view = output(data, height, width, name);
  if constexpr (std::is_floating_point_v<T>) {
    int finite = 1;
    for (int i = 0, count = height * width; i < count; ++i) finite &= data[i] * 0 == 0;
    check(finite, name, "contains NaN or infinity");
  }
  return view;
}

template <class Work>
bool guarded(Failure* failure, Work work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    failure->out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::snprintf(failure->message, sizeof failure->message, "%s", error.what());
    return false;
  }
}

bool cut(int height, int width, const int32_t* costs, const int32_t* right, const int32_t* down,
         std::uint8_t* labels, int64_t* energy, Failure* failure) {
  return guarded(failure, [&] {
    check(height > 0 && width > 0, "the grid", "is empty");
    const PottsEnergy problem{height,
                              width,
                              2,
                              input(costs, height, width, "costs").data,
                              input(right, height, width - 1, "right"),
                              input(down, height - 1, width, "down")};
    const int64_t least = minimise(problem, false, output(labels, height, width, "labels"));
    if (energy) *energy = least;
  });
}

bool decide(int row_count, int dimensions, const double* rows, int vector_count, const double* vectors,
            const double* multipliers, double gamma, double offset, float* values, Failure* failure) {
  return guarded(failure, [&] {
    check(vector_count > 0 && dimensions > 0, "vectors", "is empty");
    check(gamma >= 0 && std::isfinite(gamma), "gamma", "must be finite and not negative");
    check(std::isfinite(offset), "offset", "must be finite");
    const Sphere sphere{input(vectors, vector_count, dimensions, "vectors"),
                        input(multipliers, 1, vector_count, "multipliers").data, gamma, offset};
    IRISFAST_DISPATCH(svdd_decision_of_doubles)(sphere, input(rows, row_count, dimensions, "rows"),
                                                output(values, 1, row_count, "values").data);
  });
}

bool vote(int edge_count, const float* edges, float radius, float cell, int height, int width, float* votes,
          Failure* failure) {
  return guarded(failure, [&] {
    check(height > 0 && width > 0, "votes", "is empty");
    check(std::isfinite(radius), "radius", "must be finite");
    check(cell > 0 && std::isfinite(cell), "cell", "must be finite and positive");
    IRISFAST_DISPATCH(hough_accumulate)(input(edges, kEdgeRows, edge_count, "edges"), radius, cell,
                                        output(votes, height, width, "votes"));
  });
}

bool fit(int count, const double* points, const double* weights, double* ellipse, bool* found,
         Failure* failure) {
  return guarded(failure, [&] {
    const View<const double> xy = input(points, count, 2, "points");
    if (weights) input(weights, 1, count, "weights");
    std::vector<Sample> samples(count);
    for (int i = 0; i < count; ++i) {
      samples[i] = {xy(i, 0), xy(i, 1), weights ? weights[i] : 1};
      check(samples[i].weight >= 0, "weights", "must not be negative");
    }
    const std::optional<Ellipse> e = fit_ellipse(samples);
    *found = e.has_value();
    if (!e) return;
    for (const double value : {e->x, e->y, e->rx, e->ry, e->angle}) *ellipse++ = value;
  });
}

}  // namespace

const Table& table() {
  static constexpr Table kTable{cut, decide, vote, fit};
  return kTable;
}

}  // namespace irisfast::c_api
