# cython: language_level=3, boundscheck=False
"""Calls irisfast's kernels without the GIL. Build it with `cythonize --inplace client.pyx`."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from irisfast cimport cython_api as core


def min_cut(const int32_t[:, :, ::1] costs, const int32_t[:, ::1] right, const int32_t[:, ::1] down):
    cdef int height = costs.shape[0], width = costs.shape[1]
    cdef uint8_t[:, ::1] labels = np.empty((height, width), np.uint8)
    cdef int64_t energy
    if (costs.shape[2], right.size, down.size) != (2, height * (width - 1), (height - 1) * width):
        raise ValueError("the shapes do not match")
    with nogil:
        core.min_cut(height, width, &costs[0, 0, 0], &right[0, 0], &down[0, 0], &labels[0, 0], &energy)
    return np.asarray(labels), energy


def svdd_decision(const double[:, ::1] rows, const double[:, ::1] vectors, const double[::1] multipliers,
                  double gamma, double offset):
    cdef float[::1] values = np.empty(rows.shape[0], np.float32)
    if (vectors.shape[0], vectors.shape[1]) != (multipliers.shape[0], rows.shape[1]):
        raise ValueError("the shapes do not match")
    with nogil:
        core.svdd_decision(rows.shape[0], rows.shape[1], &rows[0, 0], vectors.shape[0], &vectors[0, 0],
                           &multipliers[0], gamma, offset, &values[0])
    return np.asarray(values)


def hough_votes(const float[:, ::1] edges, int height, int width, const float[::1] radii):
    """The votes for all of `radii` in one accumulator."""
    cdef float[:, ::1] votes = np.zeros((height, width), np.float32)
    cdef Py_ssize_t i
    if edges.shape[0] != 5:
        raise ValueError("edges must have five rows")
    with nogil:
        for i in range(radii.shape[0]):
            core.hough_accumulate(edges.shape[1], &edges[0, 0], radii[i], 1, height, width, &votes[0, 0])
    return np.asarray(votes)


def fit_ellipse(const double[:, ::1] points, const double[::1] weights=None):
    cdef const double* given = NULL if weights is None else &weights[0]
    cdef core.Ellipse ellipse
    cdef bint found
    if points.shape[1] != 2 or (weights is not None and weights.shape[0] != points.shape[0]):
        raise ValueError("the shapes do not match")
    with nogil:
        found = core.fit_ellipse(points.shape[0], &points[0, 0], given, &ellipse)
    return ellipse if found else None
