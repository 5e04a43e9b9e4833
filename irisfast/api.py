"""The front door."""

import os
from pathlib import Path
from typing import TypeAlias

from irisfast.errors import ArgumentError, ModelError
from irisfast.image import ImageLike, as_grey
from irisfast.methods import DEFAULT_METHOD, METHODS
from irisfast.methods.base import Method
from irisfast.models import Model, load_model, shipped_model
from irisfast.results import Segmentation

MethodLike: TypeAlias = str | Method | None
ModelLike: TypeAlias = str | os.PathLike[str] | Model | None
RENDERED = "rendered"  # the shipped weights that were trained on no real picture


def segment(image: ImageLike, method: MethodLike = None, model: ModelLike = None) -> Segmentation:
    """Find the pupil, the limbus, the lids and the usable iris of one eye.

    Of several eyes it returns the largest, and of those of about one size the leftmost. It runs on the
    calling thread, releases the GIL in the core, and may be called from many threads at once.

    Args:
        image: A path, the bytes of an image file, a binary file, a PIL image or an array. It is not modified.
        method: A method's name, or its parameters from `irisfast.methods`. The default is the method that
            `model` was trained for, or else "neural".
        model: A model file, a loaded model, or "rendered" for the weights that were trained on no real
            picture. A file of that name wins.

    Returns:
        The eye, in pixels of the upright image.

    Raises:
        IrisNotFoundError: The picture shows no usable iris. Its `reason` says why.
        ImageError: The input is not a picture that can be read.
        ModelError: The model cannot be read, or is for another method.
        ArgumentError: There is no such method.
    """
    chosen, weights = resolve(method, model)
    return chosen.segment(as_grey(image), weights)


def segment_all(image: ImageLike, method: MethodLike = None, model: ModelLike = None) -> list[Segmentation]:
    """Find every open eye in a picture, from a close-up to a portrait.

    Args:
        image: As for `segment`. An iris must span a hundredth of the longer side, and 16 pixels.
        method: As for `segment`. Only "neural" looks for several eyes; the others give at most one.
        model: As for `segment`.

    Returns:
        A result for each eye, from left to right. The list is empty if there is no open eye.

    Raises:
        ImageError: The input is not a picture that can be read.
    """
    chosen, weights = resolve(method, model)
    return chosen.segment_all(as_grey(image), weights)


def resolve(method: MethodLike, model: ModelLike) -> tuple[Method, Model | None]:
    """The method and the model that these options stand for."""
    if model is not None and not isinstance(model, Model):
        if not isinstance(model, str | os.PathLike):
            raise ArgumentError(f"model must be a path or a loaded model, not {type(model).__name__}")
        is_shipped = model == RENDERED and not Path(RENDERED).is_file()
        model = shipped_model(RENDERED) if is_shipped else load_model(model)
    if method is None:
        method = model.method if model and model.method in METHODS else DEFAULT_METHOD
    if not isinstance(method, Method):
        if not isinstance(method, str) or method not in METHODS:
            raise ArgumentError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
        method = METHODS[method]
    if model is None:
        return method, shipped_model(method.name) if method.trained else None
    if model.method != method.name:
        raise ModelError(f"{model.source} is a model for method '{model.method}', not '{method.name}'")
    return method, model
