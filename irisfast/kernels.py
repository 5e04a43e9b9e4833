"""Every stage of the methods, on its own. docs/kernels.md is the reference."""

from irisfast._core.sampling import resample, to_grey, unwrap

__all__ = [
    "resample",
    "to_grey",
    "unwrap",
]
