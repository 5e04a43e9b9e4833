# The core's kernels for other Cython extensions: `from irisfast.cython_api cimport min_cut`.
#
# Arrays are C-contiguous and belong to the caller. No function needs the GIL, and any may run in many
# threads at once. One that fails takes the GIL to raise irisfast.ArgumentError or MemoryError.

from libc.stdint cimport int32_t, int64_t, uint8_t

# `rx` lies along `angle`, in radians from +x towards +y.
cdef struct Ellipse:
    double x
    double y
    double rx
    double ry
    double angle

# The exact minimum of a two-label Potts energy.
#   costs   height x width x 2
#   right   height x (width - 1), paid where a pixel's label differs from that of the next column
#   down    (height - 1) x width, likewise for the next row
#   labels  height x width, receives 0 or 1
#   energy  receives the minimum; may be NULL
cdef int min_cut(int height, int width, const int32_t* costs, const int32_t* right, const int32_t* down,
                 uint8_t* labels, int64_t* energy) except -1 nogil

# values[i] = offset + 2 sum_j multipliers[j] exp(-gamma |rows[i] - vectors[j]|^2), above 0 inside.
#   rows     row_count x dimensions
#   vectors  vector_count x dimensions
cdef int svdd_decision(int row_count, int dimensions, const double* rows, int vector_count,
                       const double* vectors, const double* multipliers, double gamma, double offset,
                       float* values) except -1 nogil

# Each edge point adds its weight to the cell nearest to the point `radius` behind it along its normal.
#   edges  5 x edge_count: rows of x, y, normal x, normal y and weight, as from kernels.edge_points
#   votes  height x width, added to and not cleared; cell (row, column) is at (column * cell, row * cell)
cdef int hough_accumulate(int edge_count, const float* edges, float radius, float cell, int height,
                          int width, float* votes) except -1 nogil

# Fitzgibbon's direct least squares. Returns 1, or 0 if the points determine no ellipse.
#   points   count x 2, as (x, y)
#   weights  count; may be NULL
cdef int fit_ellipse(int count, const double* points, const double* weights,
                     Ellipse* ellipse) except -1 nogil
