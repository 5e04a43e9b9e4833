"""Every stage of the classical methods, on its own.

Each kernel runs in the C++ core, on the calling thread, with the GIL released. Arrays may have any
strides and are never modified. A real array may have any real dtype, and a mask may be bool or uint8.
"""

from irisfast._core.circles import (
    edge_points,
    hough_accumulator,
    hough_circles,
    integro_differential,
    integro_differential_circles,
    limbus_terms,
    polar_hough,
    polar_sheet,
    radial_edges,
    radial_rise,
)
from irisfast._core.filters import (
    closing,
    dilate,
    erode,
    even_tones,
    even_view,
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
from irisfast._core.labelling import (
    EyeLevels,
    dark_strokes,
    eyelash_costs,
    find_glints,
    find_lids,
    histogram_peaks,
    potts_weights,
    region_costs,
)
from irisfast._core.outlines import (
    cast_rays,
    choose_pupil,
    keep_rooted,
    locate_eye,
    mirror_points,
    ring_oddness,
    snap_to_edges,
    weigh_evidence,
)
from irisfast._core.potts import alpha_beta_swap, min_cut
from irisfast._core.recognition import rubber_sheet
from irisfast._core.sampling import resample, to_grey, unwrap
from irisfast._core.svdd import border_features, local_moments, svdd_border_map, svdd_decision

__all__ = [
    "EyeLevels",
    "alpha_beta_swap",
    "border_features",
    "cast_rays",
    "choose_pupil",
    "closing",
    "dark_strokes",
    "dilate",
    "edge_points",
    "erode",
    "even_tones",
    "even_view",
    "eyelash_costs",
    "fill_specular",
    "find_glints",
    "find_lids",
    "fit_ellipse",
    "fit_ellipse_robust",
    "fit_lid",
    "gradient_covariance",
    "gradient_magnitude",
    "histogram_peaks",
    "hough_accumulator",
    "hough_circles",
    "integro_differential",
    "integro_differential_circles",
    "keep_rooted",
    "limbus_terms",
    "local_moments",
    "locate_eye",
    "min_cut",
    "min_eigenvalue",
    "mirror_points",
    "opening",
    "paint_labels",
    "polar_hough",
    "polar_sheet",
    "potts_weights",
    "radial_edges",
    "radial_rise",
    "region_costs",
    "remove_specular",
    "resample",
    "ring_histogram",
    "ring_oddness",
    "rubber_sheet",
    "snap_to_edges",
    "svdd_border_map",
    "svdd_decision",
    "texture_map",
    "to_grey",
    "unwrap",
    "weigh_evidence",
]
