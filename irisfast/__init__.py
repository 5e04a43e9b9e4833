"""Iris segmentation on a CPU: the pupil and limbus ellipses and a mask of usable iris."""

from importlib import import_module
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from irisfast.evaluation import Evaluation, evaluate
    from irisfast.many import segment_many

__version__ = "0.1.0"

__all__ = [
    "ArgumentError",
    "DataError",
    "Ellipse",
    "Evaluation",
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
    "evaluate",
    "kernels",
    "load_model",
    "methods",
    "normalize",
    "quality",
    "segment",
    "segment_many",
]

# Loaded on first use, so that segmenting one image does not wait for them.
_LAZY = {"Evaluation": "evaluation", "evaluate": "evaluation", "segment_many": "many"}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name == "svdd":  # the module, which needs scikit-learn
            return import_module("irisfast.svdd")
        if name not in _LAZY:
            raise AttributeError(f"module 'irisfast' has no attribute {name!r}")
        return getattr(import_module(f"irisfast.{_LAZY[name]}"), name)

    def __dir__():
        return [*globals(), *_LAZY]
