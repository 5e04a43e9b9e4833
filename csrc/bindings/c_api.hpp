// The table through which irisfast.cython_api calls the core. It is a separate shared library, so no
// exception crosses: each function returns false and fills in a Failure instead.
#pragma once

#include <cstdint>

namespace irisfast::c_api {

inline constexpr char kCapsuleName[] = "irisfast._core._c_api";

struct Failure {
  bool out_of_memory;
  char message[256];
};

// irisfast/cython_api.pxd describes the arguments.
struct Table {
  bool (*min_cut)(int height, int width, const std::int32_t* costs, const std::int32_t* right,
                  const std::int32_t* down, std::uint8_t* labels, std::int64_t* energy, Failure*);
  bool (*svdd_decision)(int row_count, int dimensions, const double* rows, int vector_count,
                        const double* vectors, const double* multipliers, double gamma, double offset,
                        float* values, Failure*);
  bool (*hough_accumulate)(int edge_count, const float* edges, float radius, float cell, int height,
                           int width, float* votes, Failure*);
  // `ellipse` receives x, y, rx, ry and angle.
  bool (*fit_ellipse)(int count, const double* points, const double* weights, double* ellipse, bool* found,
                      Failure*);
};

const Table& table();

}  // namespace irisfast::c_api
