"""Image files and PIL images, as upright 8-bit grey. Imported late, because Pillow is slow to load."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from irisfast._core.sampling import to_grey
from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image.pixels import MAX_PIXELS, array_to_grey, check_size
from irisfast.image.sources import FileLike, named, read_bytes

# Pillow reads many more, some through outside programs. Files from outside get only these decoders.
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "JPEG2000", "WEBP")
_FORMAT_NAMES = "JPEG, PNG, BMP, PGM, TIFF, JPEG 2000 or WebP"
_ORIENTATION_TAG = 0x0112
_STRIP_PIXELS = 2**17  # converted at a time, so that the copies stay in the cache
_DEEP_COLOUR = re.compile(r"(RGB[AX]?|LA);16[BLN]")


def read_file(source: FileLike) -> Bytes:
    data = read_bytes(source)
    with _failures_named(source):
        if not data:
            raise ImageError("the file is empty")
        image = Image.open(file := io.BytesIO(data), formats=_FORMATS)
        check_size(*image.size)
        pixels = _deep_pixels(image, file)
        if pixels is None:
            pixels = _decode_into_array(image)
        return _upright(_to_grey(image) if pixels is None else array_to_grey(pixels), image)


def read_pil(image: Image.Image) -> Bytes:
    with _failures_named(image):
        check_size(*image.size)
        return _upright(_to_grey(image), image)


@contextmanager
def _failures_named(source: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Pillow's decoders raise many kinds on a damaged file
        raise named(source, _cause(error)) from error


def _cause(error: Exception) -> str:
    match error:
        case ImageError():
            return str(error)
        case UnidentifiedImageError():
            return f"not an image, or its header is damaged (expected {_FORMAT_NAMES})"
        case Image.DecompressionBombError() | Image.DecompressionBombWarning():
            return f"the image is too large: over {MAX_PIXELS // 10**6} megapixels"
        case MemoryError():
            return "not enough memory to decode the image"
        case OSError(strerror=str(cause)):
            return f"cannot read the file: {cause}"
    return f"the image is truncated or damaged: {error}"


def _to_grey(image: Image.Image) -> Bytes:
    image.load()
    if image.mode.startswith(("I", "F")):
        pixels = np.asarray(image)
        if image.mode == "I":
            if pixels.min() < 0 or pixels.max() > np.iinfo(np.uint16).max:
                raise ImageError(
                    f"pixel values of {pixels.min()}..{pixels.max()} do not fit 16 unsigned bits"
                )
            pixels = pixels.astype(np.uint16)
        return array_to_grey(pixels)
    width, height = image.size
    grey = np.empty((height, width), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        grey[top : top + rows] = _strip_to_grey(image.crop((0, top, width, min(top + rows, height))))
    return grey


def _strip_to_grey(strip: Image.Image) -> Bytes:
    if strip.mode == "L":
        return np.frombuffer(strip.tobytes(), np.uint8).reshape(strip.height, -1)
    strip.info.pop("transparency", None)  # alpha is ignored, and converting it would warn
    colour = strip if strip.mode == "RGB" else strip.convert("RGB")
    # Pillow holds four bytes for each pixel, so RGBX is a plain copy.
    return to_grey(np.frombuffer(colour.tobytes("raw", "RGBX"), np.uint8).reshape(strip.height, -1, 4))


def _decode_into_array(image: ImageFile.ImageFile) -> Bytes | None:
    """Lends Pillow an array to decode into, since copying its pixels out costs half as much again.

    None where Pillow does not take it up.
    """
    if image.format not in ("JPEG", "MPO", "PNG", "BMP") or image.mode not in ("L", "RGB"):
        return None
    layout, channels = ("L", 1) if image.mode == "L" else ("RGBX", 4)  # as Pillow holds them
    pixels = np.zeros((image.height, image.width, channels), np.uint8)
    image.im = lent = Image.frombuffer(layout, image.size, pixels, "raw", layout, 0, 1).im
    image.load()
    return pixels if image.im is lent else None


def _deep_pixels(image: ImageFile.ImageFile, file: BinaryIO) -> NDArray[Any] | None:
    """The 16-bit samples that Pillow would otherwise cut to their top byte, or decode slowly.

    The top byte of 10-bit data has four levels. None for every other kind of file.
    """
    if not image.tile:
        return None
    codec, _, _, arguments = image.tile[0]
    layout = arguments[0] if isinstance(arguments, tuple) and arguments else arguments
    if codec == "ppm" and image.mode == "I":  # a PGM whose white is 1023 or 4095: unpacked in Python
        image.tile = [image.tile[0]._replace(codec_name="raw", args="I;16B")]
        return np.asarray(image).astype(np.uint16)
    if not isinstance(layout, str) or not _DEEP_COLOUR.fullmatch(layout):
        return None
    if layout.startswith("LA"):
        return _unpack_as(image, "RGBA").view(">u2")[..., 0]
    big_endian = layout.endswith("B") or (layout.endswith("N") and not np.little_endian)
    low = _unpack_as(Image.open(file, formats=_FORMATS), layout[:-1] + ("L" if big_endian else "B"))
    return np.asarray(image).astype(np.uint16) << 8 | low


def _unpack_as(image: ImageFile.ImageFile, layout: str) -> Bytes:
    image.tile = [
        tile._replace(args=(layout, *tile.args[1:]) if isinstance(tile.args, tuple) else layout)
        for tile in image.tile
    ]
    return np.asarray(image)


def _upright(grey: Bytes, loaded: Image.Image) -> Bytes:
    """Turns the grey copy, which is a quarter of the work of turning the colour original."""
    orientation = None
    with suppress(Exception):  # viewers, too, show a picture whose metadata is damaged as it is stored
        orientation = loaded.getexif().get(_ORIENTATION_TAG)
    if orientation not in range(2, 9):
        return grey
    stored = Image.fromarray(grey)
    stored.getexif()[_ORIENTATION_TAG] = orientation
    ImageOps.exif_transpose(stored, in_place=True)
    return np.asarray(stored)
