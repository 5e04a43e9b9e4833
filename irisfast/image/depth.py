"""Brings deep, signed and floating-point samples to 8 bits.

Nothing records how many of the bits a sensor filled, so the range is read off the picture. Hot pixels and
saturated glints have no say in it: they become white.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfast._core.sampling import narrow
from irisfast.arrays import Bytes
from irisfast.errors import ImageError

_DEPTHS = (8, 10, 12, 14)
_FULL_DEPTH = 16
_WORD_WHITE = 2**_FULL_DEPTH - 1
_SAMPLES = 2**14
# Shares of the lit pixels that may lie above a range: any at all, those far above it, and saturated ones.
_FEW, _DETACHED, _SATURATED = 0.001, 0.01, 0.5
# Interpolation overshoots a float range: up to twice its white, but by much only in a small share of pixels.
_FLOAT_WHITES = (1, 255)
_OVERSHOOT, _MOST_OVERSHOOTING = 1.25, 0.1
# A float picture below this share of its white is a shallow sensor's, divided by the white of 16 bits.
_SHALLOW = 1 / 16
# Noise and ringing dip below black. These go further: (share of the pixels, depth as a share of the top).
_CENTRED = ((0.002, 0.2), (0.15, 0.03))


def to_bytes(samples: NDArray[Any]) -> Bytes:
    """Scales uint8, uint16 or float samples to uint8, and raises ImageError for others."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2:
        return _from_words(samples)
    if samples.dtype.kind == "f":
        return _from_floats(samples)
    raise ImageError(f"an image has dtype uint8, uint16 or float, not {samples.dtype}")


def stored_to_bytes(samples: NDArray[Any], white_is_zero: bool = False) -> Bytes:
    """`to_bytes` for a file's samples, which may also be signed, 32 bits wide or a negative."""
    if samples.dtype.kind in "iu" and samples.dtype.itemsize > 2:
        samples = _narrowed(samples)
    if samples.dtype.kind == "i":
        samples = _unsigned(samples)
    if not white_is_zero:
        return to_bytes(samples)
    # A shallow sensor's negative counts down either from its own white, or from the white of 16 bits.
    if samples.dtype.kind == "u" and samples.dtype.itemsize == 2 and _depth(samples) == _FULL_DEPTH:
        return to_bytes(~samples)
    return ~to_bytes(samples)


def _some(samples: NDArray[Any]) -> NDArray[Any]:
    """An even spread of samples, so that judging the range costs the same at any size."""
    step = math.isqrt(samples.size // _SAMPLES) | 1
    return samples[::step, ::step].ravel()


def _lies_below(some: NDArray[Any], limit: float) -> bool:
    """Whether all that reaches `limit` is outliers. A picture's own highlights trail off from the rest."""
    reaching = some >= limit
    count = np.count_nonzero(reaching)
    if not count:
        return True
    lit = np.count_nonzero(some)
    if count > _SATURATED * lit or np.count_nonzero(reaching & (some < 2 * limit)) > _FEW * lit:
        return False
    return bool(count - np.count_nonzero(some == some.max()) <= _DETACHED * lit)


def _depth(words: NDArray[Any]) -> int:
    some = _some(words)
    return next((bits for bits in _DEPTHS if _lies_below(some, 2**bits)), _FULL_DEPTH)


def _from_words(words: NDArray[Any]) -> Bytes:
    return narrow(np.asarray(words, np.uint16).reshape(len(words), -1), _depth(words) - 8).reshape(
        words.shape
    )


def _from_floats(floats: NDArray[Any]) -> Bytes:
    low, high = float(floats.min()), float(floats.max())
    if not math.isfinite(high - low):
        raise ImageError("the image contains NaN or infinity")
    some = _some(floats)
    if low < 0 and _is_centred(some):
        raise ImageError(
            f"the image looks standardised or centred, with values of {low:g}..{high:g}: "
            "pass it as it was before that step, in 0..1 or 0..255"
        )
    white = next((white for white in _FLOAT_WHITES if _lies_below(some, 2 * white)), None)
    if white is None or (high > white and np.mean(some > _OVERSHOOT * white) > _MOST_OVERSHOOTING):
        raise ImageError(
            f"a float image lies in 0..1 or 0..255, not {low:g}..{high:g}; "
            "if it was standardised, pass it as it was before that step"
        )
    top, kind = (_WORD_WHITE, np.uint16) if _lies_below(some, _SHALLOW * white) else (255, np.uint8)
    scaled = np.multiply(
        floats if low >= 0 and high <= white else floats.clip(0, white), top / white, dtype="f4"
    )
    return to_bytes(np.rint(scaled, out=scaled).astype(kind))


def _is_centred(some: NDArray[Any]) -> bool:
    top = max(float(np.quantile(some.astype(float), 1 - _DETACHED)), 0)
    return any(np.count_nonzero(some < -depth * top) > share * some.size for share, depth in _CENTRED)


def _narrowed(integers: NDArray[Any]) -> NDArray[Any]:
    some = _some(integers).astype(float)
    centred = _is_centred(some)
    limits = np.iinfo(np.int16 if centred else np.uint16)
    if not _lies_below(np.abs(some), limits.max + 2):
        raise ImageError(f"pixel values of {integers.min()}..{integers.max()} do not fit 16 bits")
    return np.asarray(integers.clip(limits.min, limits.max), limits.dtype)


def _unsigned(signed: NDArray[Any]) -> NDArray[Any]:
    if signed.dtype.itemsize == 1:
        return signed.view(np.uint8) ^ np.uint8(128)
    # Either zero is black, and only noise is negative, or zero is the middle of the sensor's range.
    middle = 2 ** (_depth(np.abs(signed + 0.5) * 2) - 1) if _is_centred(_some(signed)) else 0
    return np.asarray((signed.astype(np.int32) + middle).clip(0, _WORD_WHITE), np.uint16)
