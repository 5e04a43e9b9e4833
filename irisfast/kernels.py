"""Every stage of the methods, on its own. docs/kernels.md is the reference."""

from irisfast._core.geometry import fit_ellipse, fit_ellipse_robust, fit_lid, paint_labels
from irisfast._core.sampling import resample, to_grey, unwrap

__all__ = [
    "fit_ellipse",
    "fit_ellipse_robust",
    "fit_lid",
    "paint_labels",
    "resample",
    "to_grey",
    "unwrap",
]
