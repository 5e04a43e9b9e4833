import numpy as np
from numpy.typing import NDArray

from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse, Window

def to_grey(image: Bytes) -> Bytes:
    """The rounded mean of an image's colour channels, which does not depend on their order.

    Args:
        image: HxWx3 or HxWx4 uint8. A fourth channel is ignored.

    Returns:
        HxW uint8.

    Raises:
        ArgumentError: The image is empty, or has another type or shape.
    """

def narrow(words: NDArray[np.uint16], shift: int) -> Bytes:
    """Bring 16-bit samples to 8 bits.

    Args:
        words: HxW uint16.
        shift: The number of low bits to drop, from 0 to 8.

    Returns:
        HxW uint8, with 255 where a shifted sample does not fit.

    Raises:
        ArgumentError: The array is empty or has another type or shape, or the shift is out of range.
    """

def resample(image: Bytes, window: Window, shape: tuple[int, int]) -> Bytes:
    """Crop and scale an image without aliasing.

    Each pixel is the mean over a square of side `window.step`, or is interpolated bilinearly when enlarging.
    The image's edge pixels extend outwards.

    Args:
        image: HxW uint8.
        window: The place of the result's first pixel, and the step between pixels, in image pixels.
        shape: The result's height and width.

    Returns:
        A uint8 array of that shape.

    Raises:
        ArgumentError: The image, the window or the shape is empty or out of range.
    """

def unwrap(image: Bytes, inner: Ellipse, outer: Ellipse, shape: tuple[int, int]) -> Bytes:
    """Sample the ring between two ellipses as a polar sheet.

    Args:
        image: HxW uint8.
        inner: The boundary beside the first row, in image pixels.
        outer: The boundary beside the last row.
        shape: The sheet's rows, which run outwards, and its columns, which make one turn.

    Returns:
        A uint8 array of that shape.

    Raises:
        ArgumentError: The image, an ellipse or the shape is empty or out of range.
    """
