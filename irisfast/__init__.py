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
from irisfast.models import Model, load_model
from irisfast.results import Region, Segmentation
from irisfast.shapes import Ellipse, Eyelids, Lid, Window

if TYPE_CHECKING:
    from irisfast.batch.many import segment_many
    from irisfast.evaluation import Evaluation, evaluate
    from irisfast.measures import Quality, quality
    from irisfast.recognition.codes import Template, TemplateError, encode
    from irisfast.recognition.gallery import Candidate, Gallery
    from irisfast.recognition.matching import Match, compare
    from irisfast.recognition.normalization import normalize
    from irisfast.recognition.store import GalleryError
    from irisfast.video import track

__version__ = "0.2.0"

__all__ = [
    "ArgumentError",
    "Candidate",
    "DataError",
    "Ellipse",
    "Evaluation",
    "Eyelids",
    "Gallery",
    "GalleryError",
    "ImageError",
    "IrisNotFoundError",
    "IrisfastError",
    "Lid",
    "Match",
    "Model",
    "ModelError",
    "Quality",
    "Region",
    "Segmentation",
    "Template",
    "TemplateError",
    "Window",
    "compare",
    "encode",
    "evaluate",
    "kernels",
    "load_model",
    "methods",
    "normalize",
    "quality",
    "segment",
    "segment_all",
    "segment_many",
    "track",
]

# Loaded on first use, so that segmenting one image does not wait for them.
_LAZY = {
    "Evaluation": "evaluation",
    "evaluate": "evaluation",
    "segment_many": "batch.many",
    "track": "video",
    "Quality": "measures",
    "quality": "measures",
    "normalize": "recognition.normalization",
    "encode": "recognition.codes",
    "Template": "recognition.codes",
    "compare": "recognition.matching",
    "Match": "recognition.matching",
    "Gallery": "recognition.gallery",
    "Candidate": "recognition.gallery",
    "TemplateError": "recognition.codes",
    "GalleryError": "recognition.store",
}
_LAZY_MODULES = (
    "cython_api",
    "datasets",
    "evaluation",
    "exports",
    "measures",
    "open_iris",
    "overlay",
    "svdd",
    "synthetic",
    "video",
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
