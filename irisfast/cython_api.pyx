# cython: language_level=3
"""The core's kernels for other Cython extensions to cimport. It has nothing for Python to call."""

from cpython.pycapsule cimport PyCapsule_Import

from irisfast.errors import ArgumentError


cdef extern from "bindings/c_api.hpp" namespace "irisfast::c_api" nogil:
    ctypedef bint flag "bool"
    const char* kCapsuleName

    cdef struct Failure:
        flag out_of_memory
        const char* message

    cdef struct Table:
        flag (*min_cut)(int, int, const int32_t*, const int32_t*, const int32_t*, uint8_t*, int64_t*,
                        Failure*) noexcept nogil
        flag (*svdd_decision)(int, int, const double*, int, const double*, const double*, double, double,
                              float*, Failure*) noexcept nogil
        flag (*hough_accumulate)(int, const float*, float, float, int, int, float*, Failure*) noexcept nogil
        flag (*fit_ellipse)(int, const double*, const double*, double*, flag*, Failure*) noexcept nogil


# The code stays in irisfast._core, so both interfaces share one copy and one choice of instruction set.
cdef const Table* core = <const Table*>PyCapsule_Import(kCapsuleName, 0)


cdef int report(const Failure* failure) except -1 with gil:
    if failure.out_of_memory:
        raise MemoryError
    raise ArgumentError(failure.message.decode("utf-8"))


cdef int min_cut(int height, int width, const int32_t* costs, const int32_t* right, const int32_t* down,
                 uint8_t* labels, int64_t* energy) except -1 nogil:
    cdef Failure failure
    if not core.min_cut(height, width, costs, right, down, labels, energy, &failure):
        report(&failure)
    return 0


cdef int svdd_decision(int row_count, int dimensions, const double* rows, int vector_count,
                       const double* vectors, const double* multipliers, double gamma, double offset,
                       float* values) except -1 nogil:
    cdef Failure failure
    if not core.svdd_decision(row_count, dimensions, rows, vector_count, vectors, multipliers, gamma, offset,
                              values, &failure):
        report(&failure)
    return 0


cdef int hough_accumulate(int edge_count, const float* edges, float radius, float cell, int height,
                          int width, float* votes) except -1 nogil:
    cdef Failure failure
    if not core.hough_accumulate(edge_count, edges, radius, cell, height, width, votes, &failure):
        report(&failure)
    return 0


cdef int fit_ellipse(int count, const double* points, const double* weights,
                     Ellipse* ellipse) except -1 nogil:
    cdef Failure failure
    cdef double[5] fitted
    cdef flag found = False
    if ellipse == NULL:
        with gil:
            raise ArgumentError("ellipse is NULL")
    if not core.fit_ellipse(count, points, weights, fitted, &found, &failure):
        report(&failure)
    if found:
        ellipse[0] = Ellipse(fitted[0], fitted[1], fitted[2], fitted[3], fitted[4])
    return found
