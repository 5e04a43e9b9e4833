"""Turns whatever the user calls an image into the 8-bit grey array that the methods take."""

import os
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

from irisfast.arrays import Bytes
from irisfast.errors import ArgumentError, ImageError
from irisfast.image.pixels import array_to_grey
from irisfast.image.sources import BinaryFile, FileLike

if TYPE_CHECKING:
    from PIL import Image

ImageLike: TypeAlias = Union[FileLike, "Image.Image", NDArray[Any]]


def as_grey(image: ImageLike) -> Bytes:
    """The mean of the colour channels as uint8, upright. The input is never modified."""
    if isinstance(image, np.ndarray):
        return array_to_grey(image)

    from PIL import Image

    from irisfast.image import decoding

    if isinstance(image, str | os.PathLike | bytes | bytearray | memoryview | BinaryFile):
        return decoding.read_file(image)
    if isinstance(image, Image.Image):
        return decoding.read_pil(image)
    hint = "; cv2.imread returns None for a file that it cannot read" if image is None else ""
    raise ImageError(f"expected a path, a PIL image or an array, not {type(image).__name__}{hint}")


def grey_for(image: ImageLike, shape: tuple[int, ...]) -> Bytes:
    """`as_grey`, for the image that a segmentation of this `shape` was made from."""
    grey = as_grey(image)
    if grey.shape != shape:
        sizes = [f"{width}x{height}" for height, width in (grey.shape, shape)]
        raise ArgumentError(f"the image is {sizes[0]}, but the segmentation is of a {sizes[1]} image")
    return grey
