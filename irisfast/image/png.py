"""PNG. Pillow does not check the checksums of the pixel data, and cuts 16-bit colour to 8 bits."""

import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from irisfast.arrays import Bytes
from irisfast.image import pillow
from irisfast.image.pixels import Pictures, check_size, from_array, spread_grey_and_alpha, upright

_SIGNATURE_BYTES = 8
_CHUNK_START, _CHECKSUM = struct.Struct(">I4s"), struct.Struct(">I")
_DEPTH_AT, _COLOUR_TYPE_AT, _INTERLACE_AT = 24, 25, 28
_DEEP_MODES = {2: "RGB", 4: "LA", 6: "RGBA"}


def open_pictures(data: bytes) -> Pictures:
    """The picture of a PNG file, or the frames of an animated one."""
    image = pillow.open_image(data, "PNG")
    check_size(*image.size)
    chunks = checked_pixel_chunks(data)
    frames, mode = pillow.frames(image), _DEEP_MODES.get(data[_COLOUR_TYPE_AT])
    if data[_DEPTH_AT] != 16 or mode is None or frames.total > 1:
        return frames

    def read(_: int, colour: bool) -> Bytes:
        pixels = _deep_pixels(b"".join(chunks), image.size, mode, data[_INTERLACE_AT])
        pixels = spread_grey_and_alpha(pixels, colour) if mode == "LA" else pixels
        return upright(from_array(pixels, colour), pillow.orientation_of(image))

    return Pictures(1, read)


def checked_pixel_chunks(data: bytes) -> list[memoryview]:
    """The compressed pixels. Damage to them raises ValueError; damage to later metadata is let pass."""
    chunks: list[memoryview] = []
    view, position = memoryview(data), _SIGNATURE_BYTES
    while position + _CHUNK_START.size <= len(data):
        length, kind = _CHUNK_START.unpack_from(data, position)
        start = position + _CHUNK_START.size
        position = start + length + _CHECKSUM.size
        if kind in (b"IDAT", b"fdAT"):
            checksum = zlib.crc32(content := view[start : start + length], zlib.crc32(kind))
            if _CHECKSUM.pack(checksum) != view[start + length : position]:
                raise ValueError("the PNG data does not match its checksum")
            chunks.append(content)
        elif kind == b"IEND" or not kind.isalpha():
            break
    return chunks


def _deep_pixels(compressed: bytes, size: tuple[int, int], mode: str, interlace: int) -> NDArray[Any]:
    def unpack(mode: str, layout: str) -> Bytes:
        return np.asarray(Image.frombytes(mode, size, compressed, "zip", layout, interlace))

    if mode == "LA":  # four bytes for each pixel, as in 8-bit RGBA
        return unpack("RGBA", "RGBA").view(">u2")
    # Told that the samples are little-endian, Pillow keeps their other byte.
    return unpack(mode, f"{mode};16B").astype(np.uint16) << 8 | unpack(mode, f"{mode};16L")
