"""The formats that Pillow reads without help, and the way from a PIL image to an array."""

import io
from contextlib import suppress

import numpy as np
from PIL import Image

from irisfast._core.sampling import to_grey
from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image.depth import stored_to_bytes
from irisfast.image.pixels import ORIENTATION_TAG, Pictures, check_size, upright

_FORMATS = ("JPEG2000", "WEBP", "AVIF")
_STRIP_PIXELS = 2**17  # converted at a time, so that the copies stay in the cache
_PHOTOMETRIC_TAG, _SAMPLE_FORMAT_TAG = 262, 339
_WHITE_IS_ZERO, _SIGNED = 0, (2,)
# Pillow keeps the top byte of 16-bit colour, which for a 12-bit sensor is below this.
_CUT_LEVELS = 16


def open_image(data: bytes, *formats: str) -> Image.Image:
    """Reads the header of a file in one of Pillow's `formats`."""
    return Image.open(io.BytesIO(data), formats=formats)


def open_pictures(data: bytes) -> Pictures:
    """The pictures of a JPEG 2000, WebP or AVIF file."""
    image = open_image(data, *_FORMATS)
    if image.format == "JPEG2000" and _jpeg_2000_depth(data) > 8:
        advice = "save it as grey, or as PNG or TIFF"
        return Pictures(1, lambda _, colour: unless_cut(from_image(image, colour), image, advice))
    return frames(image)


def frames(image: Image.Image) -> Pictures:
    """The frames of an opened file, which has one unless it is an animation."""

    def read(index: int, colour: bool) -> Bytes:
        image.seek(index)
        return from_image(image, colour)

    return Pictures(getattr(image, "n_frames", 1), read)


def from_image(image: Image.Image, colour: bool) -> Bytes:
    """The current frame as upright 8-bit pixels: grey, or with its channels if `colour` is set."""
    check_size(*image.size)
    image.load()
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith(("I", "F")):
        pixels = stored_to_bytes(np.asarray(image), tags.get(_PHOTOMETRIC_TAG) == _WHITE_IS_ZERO)
    elif image.mode == "L" and tags.get(_SAMPLE_FORMAT_TAG) == _SIGNED:
        pixels = stored_to_bytes(np.asarray(image).view(np.int8))
    elif colour and image.has_transparency_data:
        pixels = np.asarray(image.convert("RGBA"))
    elif colour and image.mode not in ("1", "L"):
        pixels = np.asarray(image.convert("RGB"))
    else:
        pixels = _to_grey(image)
    return upright(pixels, orientation_of(image))


def orientation_of(image: Image.Image) -> object:
    """The value of the EXIF orientation tag, or None."""
    with suppress(Exception):  # viewers, too, show a picture whose metadata is damaged as it is stored
        return image.getexif().get(ORIENTATION_TAG)
    return None


def _to_grey(image: Image.Image) -> Bytes:
    width, height = image.size
    if image.mode == "L":
        return np.array(image)
    grey = np.empty((height, width), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height)))
        strip.info.pop("transparency", None)  # alpha is ignored, and converting it would warn
        strip = strip if strip.mode == "RGB" else strip.convert("RGB")
        # Pillow holds four bytes for each pixel, so RGBX is a plain copy.
        pixels = np.frombuffer(strip.tobytes("raw", "RGBX"), np.uint8)
        grey[top : top + rows] = to_grey(pixels.reshape(-1, width, 4))
    return grey


def _jpeg_2000_depth(data: bytes) -> int:
    """Bits in a sample of the first channel, from the codestream's size marker."""
    return data[data.index(b"\xff\x4f\xff\x51") + 42] % 128 + 1


def unless_cut(pixels: Bytes, image: Image.Image, advice: str) -> Bytes:
    """Returns the `pixels` of `image`, unless they look like the top bytes of a shallow sensor's colour."""
    if image.mode in ("RGB", "RGBA"):
        some = pixels[::8, ::8, 0] if pixels.ndim == 3 else pixels[::8, ::8]
        lit = some[some > 0]
        if np.count_nonzero(lit < _CUT_LEVELS) > 0.95 * lit.size:
            raise ImageError(
                f"the picture is almost black, as 16-bit colour is when Pillow cuts it to 8 bits: {advice}"
            )
    return pixels
