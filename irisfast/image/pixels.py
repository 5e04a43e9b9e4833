"""Arrays of any supported shape and depth, as upright 8-bit pictures."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irisfast._core.sampling import to_grey
from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image.depth import to_bytes

MIN_SIDE = 16
MAX_PIXELS = 80_000_000
ORIENTATION_TAG = 0x0112
_STRIP_COLUMNS = 32


class Pictures(NamedTuple):
    """The full pictures of one file, not yet decoded."""

    total: int
    read: Callable[[int, bool], Bytes]
    """Takes a picture's index, and whether to keep its channels. The result is upright."""


def from_array(
    pixels: NDArray[Any], colour: bool, scale: Callable[[NDArray[Any]], Bytes] = to_bytes
) -> Bytes:
    """Checks an array, and brings it to 8 bits.

    Args:
        pixels: HxW, or HxWxC with 1, 3 or 4 channels, of which the fourth is alpha.
        colour: Keep the channels. Otherwise the result is the contiguous mean of the first three.
        scale: Brings samples to 8 bits.
    """
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim != 2 and not (pixels.ndim == 3 and pixels.shape[2] in (3, 4)):
        raise ImageError(f"an image has shape HxW, or HxWxC with 1, 3 or 4 channels, not {pixels.shape}")
    check_size(pixels.shape[1], pixels.shape[0])
    if pixels.ndim == 2:
        return np.ascontiguousarray(scale(pixels))
    if pixels.shape[2] == 3 or (pixels.dtype == np.uint8 and scale is to_bytes):
        pixels = scale(pixels)
    elif colour:  # alpha has a range of its own
        alpha = pixels[..., 3]
        pixels = np.dstack([scale(pixels[..., :3]), (alpha > alpha.max() / 2) * np.uint8(255)])
    else:
        pixels = scale(pixels[..., :3])
    return pixels if colour else to_grey(_with_channels_adjacent(pixels))


def _with_channels_adjacent(pixels: Bytes) -> Bytes:
    """In any order. NumPy copies a view such as `bgr[..., ::-1]` more slowly than an eye is segmented."""
    if pixels.strides[1:] == (pixels.shape[2], 1):
        return pixels
    if pixels.strides[1:] == (3, -1) and pixels.shape[2] == 3:
        return pixels[..., ::-1]
    return np.dstack([pixels[..., channel] for channel in range(3)])


def spread_grey_and_alpha(pixels: NDArray[Any], colour: bool) -> NDArray[Any]:
    """HxWx2, as an array that `from_array` takes."""
    return pixels[..., [0, 0, 0, 1]] if colour else pixels[..., 0]


def check_size(width: int, height: int) -> None:
    """Raises ImageError outside the limits. Readers call it on the header, before they decode."""
    if height * width == 0:
        raise ImageError(f"the image is empty: {width}x{height}")
    if min(height, width) < MIN_SIDE:
        raise ImageError(f"the image is too small: {width}x{height}, under {MIN_SIDE} pixels a side")
    if height * width > MAX_PIXELS:
        raise ImageError(f"the image is too large: {width}x{height}, over {MAX_PIXELS // 10**6} megapixels")


def upright(pixels: Bytes, orientation: object) -> Bytes:
    """Turns 8-bit pixels as the value of an EXIF orientation tag says. Other values leave them alone."""
    if orientation not in range(2, 9):
        return pixels

    return turned(
        pixels, orientation in (5, 6, 7, 8), orientation in (3, 4, 7, 8), orientation in (2, 3, 6, 7)
    )


def turned(pixels: Bytes, transposed: bool, flipped_down: bool, flipped_across: bool) -> Bytes:
    """A contiguous picture, which is transposed first and then flipped."""
    view = pixels.swapaxes(0, 1) if transposed else pixels
    view = view[:: -1 if flipped_down else 1, :: -1 if flipped_across else 1]
    if not transposed:
        return np.ascontiguousarray(view)
    result = np.empty(view.shape, np.uint8)
    # Strips stay in the cache while they are turned, which makes a photo several times as quick.
    for left in range(0, view.shape[1], _STRIP_COLUMNS):
        result[:, left : left + _STRIP_COLUMNS] = view[:, left : left + _STRIP_COLUMNS]
    return result
