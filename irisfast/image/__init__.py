"""Turns whatever the user calls an image into the 8-bit grey array that the methods take."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

from irisfast.arrays import Bytes
from irisfast.errors import ArgumentError, ImageError
from irisfast.image.decoding import FailuresNamed, open_pictures
from irisfast.image.pixels import from_array
from irisfast.image.sources import FileLike, is_file, read_bytes

if TYPE_CHECKING:
    from PIL import Image

ImageLike: TypeAlias = Union[FileLike, "Image.Image", NDArray[Any]]


def as_grey(image: ImageLike) -> Bytes:
    """Read an image as the methods see it. The input is never modified.

    Args:
        image: A path, a file's bytes, a binary file, a PIL image or an array.

    Returns:
        The mean of the colour channels as HxW uint8, upright.

    Raises:
        ImageError: The input is not one picture that can be read. The message names the cause, after the
            path if there is one.
    """
    return _read(image, colour=False)


def as_colour(image: ImageLike) -> Bytes:
    """Read an image like `as_grey`, but keep its channels.

    Args:
        image: As for `as_grey`.

    Returns:
        Upright uint8: HxW for a grey picture, HxWx3 for a colour one, or HxWx4 with alpha last.

    Raises:
        ImageError: As for `as_grey`.
    """
    return _read(image, colour=True)


def pictures(file: FileLike) -> Iterator[Bytes]:
    """Read each full picture of a file, such as a TIFF of several pages or an ISO record of two eyes.

    Args:
        file: A path, a file's bytes or a binary file.

    Yields:
        Each picture as `as_grey` gives it, in the file's order. Thumbnails are left out.

    Raises:
        ImageError: The file or one of its pictures cannot be read.
    """
    data = read_bytes(file)
    with FailuresNamed(file):
        found = open_pictures(data)
        for index in range(found.total):
            yield found.read(index, False)


def grey_for(image: ImageLike, shape: tuple[int, ...]) -> Bytes:
    """`as_grey`, for the image that a segmentation of this `shape` was made from."""
    return _of_shape(as_grey(image), shape)


def colour_for(image: ImageLike, shape: tuple[int, ...]) -> Bytes:
    """`as_colour`, for the image that a segmentation of this `shape` was made from."""
    return _of_shape(as_colour(image), shape)


def _read(image: ImageLike, colour: bool) -> Bytes:
    if isinstance(image, np.ndarray):
        return from_array(image, colour)
    if is_file(image):
        data = read_bytes(image)
        with FailuresNamed(image):
            found = open_pictures(data)
            if found.total > 1:
                raise ImageError(
                    f"the file holds {found.total} pictures: save each in a file of its own, "
                    "or read them with irisfast.image.pictures"
                )
            return found.read(0, colour)

    from PIL import Image

    if isinstance(image, Image.Image):
        from irisfast.image import opened

        with FailuresNamed(image):
            return opened.read(image, colour)
    hint = "; cv2.imread returns None for a file that it cannot read" if image is None else ""
    raise ImageError(
        f"expected a path, bytes, a binary file, a PIL image or an array, not {type(image).__name__}{hint}"
    )


def _of_shape(pixels: Bytes, shape: tuple[int, ...]) -> Bytes:
    if pixels.shape[:2] != shape:
        sizes = [f"{width}x{height}" for height, width in (pixels.shape[:2], shape)]
        raise ArgumentError(f"the image is {sizes[0]}, but the segmentation is of a {sizes[1]} image")
    return pixels
