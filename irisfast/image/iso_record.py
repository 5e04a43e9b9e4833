"""Iris image records of ISO/IEC 19794-6:2011, in which national identity systems keep eyes."""

import struct
from typing import NamedTuple

import numpy as np

from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image import decoding
from irisfast.image.pixels import Pictures, check_size, from_array, turned

# The identifier, version, length, number of representations, certification flag and number of eyes.
_HEADER = struct.Struct(">4x4s4xH2x")
# A representation's length, date and device, and its number of quality blocks.
_BEFORE_QUALITY = struct.Struct(">18xB")
# Its number, eye and image type; format, properties, width, height and depth; range, roll and bounds on the
# iris; and the length of its image.
_AFTER_QUALITY = struct.Struct(">4xBBHHB18xI")
_QUALITY_BLOCK_BYTES = 5
_IDENTIFIER, _VERSION = b"IIR\0", b"020\0"
_RAW = 2
_FLIPPED = 2  # in the properties' two bits for each axis


class _Representation(NamedTuple):
    format: int
    properties: int
    width: int
    height: int
    depth: int
    image: bytes


def open_pictures(data: bytes) -> Pictures:
    """The record's eyes, in its order. One that it marks as flipped is flipped back."""
    try:
        eyes = _parse(data)
    except struct.error:
        raise ImageError("the ISO record is truncated or damaged: it ends inside a header") from None
    return Pictures(len(eyes), lambda index, colour: _read(eyes[index], colour))


def _parse(data: bytes) -> list[_Representation]:
    version, count = _HEADER.unpack_from(data)
    if version != _VERSION:
        raise ImageError(f"the ISO record has version {version[:3]!r}; only 020, of 19794-6:2011, is read")
    if count == 0:
        raise ImageError("the ISO record holds no picture")
    eyes, position = [], _HEADER.size
    for _ in range(count):
        [quality_blocks] = _BEFORE_QUALITY.unpack_from(data, position)
        position += _BEFORE_QUALITY.size + quality_blocks * _QUALITY_BLOCK_BYTES
        format, properties, width, height, depth, length = _AFTER_QUALITY.unpack_from(data, position)
        start = position + _AFTER_QUALITY.size
        position = start + length
        if position > len(data):
            raise ImageError(
                f"the ISO record is truncated or damaged: {len(data) - start} of an image's {length} bytes"
            )
        eyes.append(_Representation(format, properties, width, height, depth, data[start:position]))
    return eyes


def _read(eye: _Representation, colour: bool) -> Bytes:
    pixels = _raw_pixels(eye) if eye.format == _RAW else _decoded_pixels(eye, colour)
    across, down = (eye.properties >> shift & 3 == _FLIPPED for shift in (0, 2))
    return turned(pixels, False, down, across)


def _raw_pixels(eye: _Representation) -> Bytes:
    check_size(eye.width, eye.height)
    sample = np.dtype("u1" if eye.depth <= 8 else ">u2")
    if eye.depth > 16 or len(eye.image) != eye.width * eye.height * sample.itemsize:
        raise ImageError(
            f"the ISO record is damaged: {len(eye.image)} bytes are not "
            f"{eye.width}x{eye.height} raw pixels of {eye.depth} bits"
        )
    return from_array(np.frombuffer(eye.image, sample).reshape(eye.height, eye.width), False)


def _decoded_pixels(eye: _Representation, colour: bool) -> Bytes:
    """By content, since the editions of the standard give the formats different codes."""
    if eye.image.startswith(_IDENTIFIER):
        raise ImageError("the ISO record is damaged: its image is another record")
    found = decoding.open_pictures(eye.image)
    if found.total > 1:
        raise ImageError(f"the ISO record is damaged: one eye's image holds {found.total} pictures")
    return found.read(0, colour)
