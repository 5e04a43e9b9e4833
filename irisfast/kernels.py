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
from irisfast._core.filters import (
    closing,
    dilate,
    erode,
    fill_specular,
    gradient_covariance,
    gradient_magnitude,
    min_eigenvalue,
    opening,
    remove_specular,
    ring_histogram,
    texture_map,
)
from irisfast._core.geometry import fit_ellipse, fit_ellipse_robust, fit_lid, paint_labels
from irisfast._core.potts import alpha_beta_swap, min_cut
from irisfast._core.recognition import rubber_sheet
from irisfast._core.sampling import resample, to_grey, unwrap
from irisfast._core.svdd import border_features, local_moments, svdd_border_map, svdd_decision

__all__ = [
    "alpha_beta_swap",
    "border_features",
    "closing",
    "dilate",
    "edge_points",
    "erode",
    "even_tones",
    "fill_specular",
    "fit_ellipse",
    "fit_ellipse_robust",
    "fit_lid",
    "gradient_covariance",
    "gradient_magnitude",
    "hough_accumulator",
    "hough_circles",
    "integro_differential",
    "integro_differential_circles",
    "local_moments",
    "min_cut",
    "min_eigenvalue",
    "opening",
    "paint_labels",
    "polar_hough",
    "polar_sheet",
    "radial_edges",
    "radial_rise",
    "remove_specular",
    "resample",
    "ring_histogram",
    "rubber_sheet",
    "svdd_border_map",
    "svdd_decision",
    "texture_map",
    "to_grey",
    "unwrap",
]
