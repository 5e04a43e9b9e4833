"""Every stage of the methods, on its own. docs/kernels.md is the reference."""

from irisfast._core.geometry import fit_ellipse, fit_ellipse_robust, fit_lid, paint_labels
from irisfast._core.recognition import rubber_sheet
from irisfast._core.sampling import resample, to_grey, unwrap

__all__ = [
    "fit_ellipse",
    "fit_ellipse_robust",
    "fit_lid",
    "paint_labels",
    "resample",
    "rubber_sheet",
    "to_grey",
    "unwrap",
]
