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

_SIGNATURE_BYTES, _END_CHUNK_BYTES = 8, 12
_CHUNK_START, _CHECKSUM = struct.Struct(">I4s"), struct.Struct(">I")
_DEPTH_AT, _COLOUR_TYPE_AT, _INTERLACE_AT = 24, 25, 28
_MODES = {2: "RGB", 4: "LA", 6: "RGBA"}


def open_pictures(data: bytes) -> Pictures:
    """The picture of a PNG file, or the frames of an animated one."""
    image = pillow.open_image(data, "PNG")
    check_size(*image.size)
    chunks = checked_pixel_chunks(data)
    frames, mode = pillow.frames(image), _MODES.get(data[_COLOUR_TYPE_AT])
    deep = data[_DEPTH_AT] == 16
    if mode is None or frames.total > 1 or (not deep and (mode != "RGB" or image.has_transparency_data)):
        return frames

    def read(_: int, colour: bool) -> Bytes:
        compressed, interlace = b"".join(chunks), data[_INTERLACE_AT]
        if deep:
            pixels = _deep_pixels(compressed, image.size, mode, interlace)
        else:
            pixels = _colour_pixels(compressed, image.size, interlace)
        pixels = spread_grey_and_alpha(pixels, colour) if mode == "LA" else pixels
        return upright(from_array(pixels, colour), _orientation(image, data, chunks))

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


def _orientation(image: Image.Image, data: bytes, chunks: list[memoryview]) -> object:
    """Asked for it, a PNG image decodes all its pixels, to reach any metadata after them."""
    if not data.endswith(chunks[-1], 0, -_CHECKSUM.size - _END_CHUNK_BYTES):
        return pillow.orientation_of(image)
    header = Image.Image()
    header.info = image.info
    return pillow.orientation_of(header)


def _colour_pixels(compressed: bytes, size: tuple[int, int], interlace: int) -> Bytes:
    """Decodes into an array, which for a photo is a tenth faster than copying the pixels out of Pillow."""
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    shared = Image.frombuffer("RGBX", size, pixels, "raw", "RGBX", 0, 1)
    shared.frombytes(compressed, "zip", "RGB", interlace)
    # Pillow does not promise to write through to the array. If it did, it filled the fourth channel.
    return pixels if pixels[-1, -1, 3] else np.asarray(shared)


def _deep_pixels(compressed: bytes, size: tuple[int, int], mode: str, interlace: int) -> NDArray[Any]:
    def unpack(mode: str, layout: str) -> Bytes:
        return np.asarray(Image.frombytes(mode, size, compressed, "zip", layout, interlace))

    if mode == "LA":  # four bytes for each pixel, as in 8-bit RGBA
        return unpack("RGBA", "RGBA").view(">u2")
    # Told that the samples are little-endian, Pillow keeps their other byte.
    return unpack(mode, f"{mode};16B").astype(np.uint16) << 8 | unpack(mode, f"{mode};16L")
