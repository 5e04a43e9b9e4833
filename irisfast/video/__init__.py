"""Eyes through video."""

import math
import os
from collections.abc import Iterable, Iterator
from io import BytesIO
from numbers import Real
from typing import cast

import numpy as np

from irisfast.api import ModelLike, resolve
from irisfast.errors import ArgumentError, ImageError
from irisfast.image import ImageLike, as_grey
from irisfast.methods.neural import Neural
from irisfast.video.reading import Picture, Video, VideoFile
from irisfast.video.results import Eye, Frame
from irisfast.video.tracker import Tracker

__all__ = ["Eye", "Frame", "Picture", "Video", "track"]


def track(
    source: VideoFile | bytes | Video | Iterable[ImageLike],
    model: ModelLike = None,
    *,
    fps: float | None = None,
) -> Iterator[Frame]:
    """Follow every eye through a video, and measure its pupil in each frame.

    A frame's result depends on no later frame, and nothing is smoothed. A change of frame size
    starts afresh, with ids from 0.

    Args:
        source: A video file, as a path, bytes, a binary file or a `Video`; these need the `video`
            extra. Or any iterable of images as `segment` takes them, which is never read ahead.
        model: As for `segment`. It must be a model for the "neural" method.
        fps: Frames a second, which gives images their times. A file has its own.

    Returns:
        An iterator with a `Frame` for each frame.

    Raises:
        ImageError: The file or an image cannot be read. A damaged or cut-off video first gives
            the frames that could be read.
        ArgumentError: `source` is one image or no sequence at all, or `fps` is not positive.
        ModelError: The model cannot be read, or is for another method.
        ImportError: `source` is a file, and the `video` extra is not installed.
    """
    method, weights = resolve(Neural.name, model)
    assert isinstance(method, Neural) and weights is not None
    if fps is not None and not (isinstance(fps, Real) and 0 < fps < math.inf):
        raise ArgumentError(f"fps must be a positive number, not {fps!r}")
    tracker = Tracker(method, weights)
    return (Frame(number, time, tracker.update(grey)) for number, time, grey in _pictures(source, fps))


def _pictures(source: object, fps: float | None) -> Iterable[Picture]:
    if isinstance(source, bytes | bytearray):
        source = BytesIO(source)
    if isinstance(source, Video):
        return source
    if isinstance(source, str | os.PathLike):
        return Video(source)
    if hasattr(source, "read") and hasattr(source, "seek"):
        return Video(cast("VideoFile", source))
    if isinstance(source, np.ndarray) and (source.ndim < 3 or (source.ndim == 3 and source.shape[2] <= 4)):
        raise ArgumentError(
            f"an array of shape {source.shape} is no sequence of images: for one, use segment"
        )
    if not isinstance(source, Iterable):
        raise ArgumentError(
            f"source must be a video file or an iterable of images, not {type(source).__name__}"
        )
    return _numbered(source, fps)


def _numbered(images: Iterable[ImageLike], fps: float | None) -> Iterator[Picture]:
    for number, image in enumerate(images):
        try:
            grey = as_grey(image)
        except ImageError as error:
            raise ImageError(f"frame {number}: {error}") from error
        yield Picture(number, number / fps if fps else None, grey)
