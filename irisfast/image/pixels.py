"""Arrays of any supported shape and depth, as 8-bit grey."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfast._core.sampling import to_grey
from irisfast.arrays import Bytes
from irisfast.errors import ImageError

MIN_SIDE = 16
MAX_PIXELS = 80_000_000


def array_to_grey(pixels: NDArray[Any]) -> Bytes:
    """The mean of the colour channels, contiguous. A fourth channel is ignored."""
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim != 2 and not (pixels.ndim == 3 and pixels.shape[2] in (3, 4)):
        raise ImageError(f"an image has shape HxW, or HxWxC with 1, 3 or 4 channels, not {pixels.shape}")
    check_size(pixels.shape[1], pixels.shape[0])
    if pixels.dtype != np.uint8:
        pixels = _to_bytes(pixels[..., :3] if pixels.ndim == 3 else pixels)
    return to_grey(pixels) if pixels.ndim == 3 else np.ascontiguousarray(pixels)


def check_size(width: int, height: int) -> None:
    if height * width == 0:
        raise ImageError(f"the image is empty: {width}x{height}")
    if min(height, width) < MIN_SIDE:
        raise ImageError(f"the image is too small: {width}x{height}, under {MIN_SIDE} pixels a side")
    if height * width > MAX_PIXELS:
        raise ImageError(f"the image is too large: {width}x{height}, over {MAX_PIXELS // 10**6} megapixels")


def _to_bytes(pixels: NDArray[Any]) -> Bytes:
    if pixels.dtype.kind == "u" and pixels.dtype.itemsize == 2:
        # Sensors fill only 10, 12 or 14 of the 16 bits.
        bits = max(8, int(pixels.max()).bit_length())
        return np.asarray(pixels >> (bits + bits % 2 - 8), np.uint8)
    if pixels.dtype.kind != "f":
        raise ImageError(f"an image has dtype uint8, uint16 or float, not {pixels.dtype}")
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise ImageError("the image contains NaN or infinity")
    # Interpolation overshoots either range a little.
    white = 1 if high < 2 else 255
    if low < -white / 2 or high > 2 * white:
        raise ImageError(f"a float image lies in 0..1 or 0..255, not {low:g}..{high:g}")
    scaled = np.multiply(pixels, 255 / white, dtype=np.float32)
    grey: Bytes = np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
    return grey
