"""Tells a file's format by its content, and hands it to that format's reader."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module

from irisfast.errors import ImageError
from irisfast.image.pixels import MAX_PIXELS, Pictures
from irisfast.image.sources import named, refuse_video

# Each group is named after its reader's module. Pillow reads many more formats, some through outside
# programs, so files from outside get only these decoders.
_SIGNATURES = re.compile(
    rb"""(?P<jpeg>\xff\xd8\xff)
    | (?P<png>\x89PNG)
    | (?P<tiff>II[*+]\0 | MM\0[*+])
    | (?P<netpbm>P[1-6f][\s\#])
    | (?P<iso_record>IIR\0)
    | (?P<bmp>BM)
    | (?P<pillow>\0\0\0\x0cjP | \xff\x4f\xff\x51 | RIFF....WEBP
        | ....ftyp(?:m[is]f1(?:....){1,6})?avi[fs])
    | (?P<heic>....ftyp(?:he[iv][cmsx] | m[is]f1))""",
    re.VERBOSE | re.DOTALL,
)
_FORMAT_NAMES = "JPEG, PNG, BMP, PGM, TIFF, JPEG 2000, WebP, AVIF, HEIC or an ISO iris record"


def open_pictures(data: bytes) -> Pictures:
    """The pictures in a file's content. Call it, and read them, inside `FailuresNamed`."""
    signature = _SIGNATURES.match(data)
    if signature:
        return _reader(signature.lastgroup)(data)
    if not data:
        raise ImageError("the file is empty")
    refuse_video(data)
    raise ImageError(f"not an image, or its header is damaged (expected {_FORMAT_NAMES})")


class FailuresNamed:
    """Turns the many kinds of error that decoders raise into an ImageError that names the file."""

    def __init__(self, source: object) -> None:
        self._source = source

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, ImportError):
            raise named(self._source, _cause(error)) from error


@cache
def _reader(module: str) -> Callable[[bytes], Pictures]:
    """Imported on first use, because the libraries behind the readers are slow to load."""
    reader: Callable[[bytes], Pictures] = import_module(f"irisfast.image.{module}").open_pictures
    return reader


def _cause(error: Exception) -> str:
    if isinstance(error, ImageError):
        return str(error)

    from PIL import Image, UnidentifiedImageError

    match error:
        case UnidentifiedImageError():
            return "the image is truncated, or its header is damaged"
        case Image.DecompressionBombError() | Image.DecompressionBombWarning():
            return f"the image is too large: over {MAX_PIXELS // 10**6} megapixels"
        case MemoryError():
            return "not enough memory to decode the image"
    return f"the image is truncated or damaged: {str(error).strip()}"
