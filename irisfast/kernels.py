"""Every stage of the methods, on its own. docs/kernels.md is the reference."""

from irisfast._core.circles import (
    edge_points,
    even_tones,
    hough_accumulator,
    hough_circles,
    integro_differential,
    integro_differential_circles,
    polar_hough,
    polar_sheet,
    radial_edges,
    radial_rise,
)
from irisfast._core.geometry import fit_ellipse, fit_ellipse_robust, fit_lid, paint_labels
from irisfast._core.recognition import rubber_sheet
from irisfast._core.sampling import resample, to_grey, unwrap
from irisfast._core.svdd import border_features, local_moments, svdd_border_map, svdd_decision

__all__ = [
    "border_features",
    "edge_points",
    "even_tones",
    "fit_ellipse",
    "fit_ellipse_robust",
    "fit_lid",
    "hough_accumulator",
    "hough_circles",
    "integro_differential",
    "integro_differential_circles",
    "local_moments",
    "paint_labels",
    "polar_hough",
    "polar_sheet",
    "radial_edges",
    "radial_rise",
    "resample",
    "rubber_sheet",
    "svdd_border_map",
    "svdd_decision",
    "to_grey",
    "unwrap",
]
