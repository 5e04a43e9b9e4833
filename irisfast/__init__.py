"""Iris segmentation on a CPU: the pupil and limbus ellipses and a mask of usable iris."""

from irisfast import kernels, methods
from irisfast.api import segment
from irisfast.errors import (
    ArgumentError,
    DataError,
    ImageError,
    IrisfastError,
    IrisNotFoundError,
    ModelError,
)
from irisfast.measures import Quality, quality
from irisfast.model_file import Model, load_model
from irisfast.normalization import normalize
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse, Eyelids, Lid, Window

__version__ = "0.1.0"

__all__ = [
    "ArgumentError",
    "DataError",
    "Ellipse",
    "Eyelids",
    "ImageError",
    "IrisNotFoundError",
    "IrisfastError",
    "Lid",
    "Model",
    "ModelError",
    "Quality",
    "Segmentation",
    "Window",
    "kernels",
    "load_model",
    "methods",
    "normalize",
    "quality",
    "segment",
]
