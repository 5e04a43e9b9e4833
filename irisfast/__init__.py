"""Iris segmentation on a CPU: the pupil and limbus ellipses and a mask of usable iris."""

from importlib import import_module
from typing import TYPE_CHECKING

from irisfast import kernels, methods
from irisfast.api import segment, segment_all
from irisfast.errors import (
    ArgumentError,
    DataError,
    ImageError,
    IrisfastError,
    IrisNotFoundError,
    ModelError,
)
from irisfast.measures import Quality, quality
from irisfast.models import Model, load_model
from irisfast.recognition.normalization import normalize
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse, Eyelids, Lid, Window

if TYPE_CHECKING:
    from irisfast.batch.many import segment_many
    from irisfast.evaluation import Evaluation, evaluate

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
    "segment_all",
    "segment_many",
]

# Loaded on first use, so that segmenting one image does not wait for them.
_LAZY = {
    "Evaluation": "evaluation",
    "evaluate": "evaluation",
    "segment_many": "batch.many",
    "track": "video",
    "encode": "recognition.codes",
    "Template": "recognition.codes",
    "compare": "recognition.matching",
    "Match": "recognition.matching",
    "Gallery": "recognition.gallery",
}
_LAZY_MODULES = (
    "cython_api",
    "datasets",
    "evaluation",
    "exports",
    "open_iris",
    "overlay",
    "svdd",
    "synthetic",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        if name in _LAZY_MODULES:
            return import_module(f"irisfast.{name}")
        if name not in _LAZY:
            raise AttributeError(f"module 'irisfast' has no attribute {name!r}")
        # Kept, so that a call in a loop does not come this way again.
        globals()[name] = value = getattr(import_module(f"irisfast.{_LAZY[name]}"), name)
        return value

    def __dir__():
        return sorted({*globals(), *_LAZY})
