"""TIFF. tifffile reads the structure and the samples; Pillow lends the codecs that tifffile lacks."""

import io
import itertools
import math
import struct
import zlib
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, PREDICTOR, TiffFile, TiffPage

from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image import pillow
from irisfast.image.depth import stored_to_bytes
from irisfast.image.pixels import (
    MAX_PIXELS,
    ORIENTATION_TAG,
    Pictures,
    check_size,
    from_array,
    spread_grey_and_alpha,
    upright,
)

_PLAIN_COLOURS = (PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB)
_DEFLATE = (COMPRESSION.ADOBE_DEFLATE, COMPRESSION.DEFLATE)
# These pack bytes, whatever the bytes mean.
_LENT_CODECS = (COMPRESSION.LZW, COMPRESSION.PACKBITS, COMPRESSION.LZMA, COMPRESSION.ZSTD)
_MOST_CHANNELS = 4
# Deflate packs a thousand to one, so a segment up to this size cannot unpack to more than a large picture.
_SAFE_DEFLATED_BYTES = 2**18


def open_pictures(data: bytes) -> Pictures:
    """The pages of a TIFF file that are neither thumbnails nor transparency masks."""
    file = TiffFile(io.BytesIO(data), is_lsm=False, is_ndpi=False, is_scanimage=False)
    tops = [page.aspage() for page in file.pages]
    pages = [each.aspage() for top in tops for each in (top, *(top.pages or ())) if not each.aspage().is_mask]
    if not pages:
        raise ValueError("the TIFF file has no page")
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength)
    if largest.is_reduced:
        raise ValueError("the TIFF file holds only a thumbnail")
    full = [page for page in pages if page is largest or not _is_thumbnail(page, largest)]
    return Pictures(len(full), lambda index, colour: _read(data, full[index], colour))


def _is_thumbnail(page: TiffPage, largest: TiffPage) -> bool:
    """Not every writer marks its thumbnails, so a small copy of the same proportions counts too."""
    scale = page.imagewidth / max(largest.imagewidth, 1)
    return page.is_reduced or (scale <= 0.5 and abs(page.imagelength - scale * largest.imagelength) <= 2)


def _read(data: bytes, page: TiffPage, colour: bool) -> Bytes:
    _check(data, page)
    samples = _samples(data, page)
    if samples is None:
        return _through_pillow(data, page, colour)
    planes, _, height, width, channels = page.shaped
    samples = np.moveaxis(samples.reshape(planes, height, width, channels), 0, -1).reshape(height, width, -1)
    if samples.shape[2] == 2:
        samples = spread_grey_and_alpha(samples, colour)
    # tifffile takes a page that does not say for a negative.
    negative = page.tags.valueof("PhotometricInterpretation") == PHOTOMETRIC.MINISWHITE
    scale = partial(stored_to_bytes, white_is_zero=negative)
    return upright(from_array(samples, colour, scale), page.tags.valueof(ORIENTATION_TAG))


def _check(data: bytes, page: TiffPage) -> None:
    check_size(page.imagewidth, page.imagelength)
    if page.imagedepth > 1 or page.samplesperpixel > _MOST_CHANNELS:
        raise ImageError(f"the TIFF page is a stack of shape {page.shape}, not a grey or colour picture")
    if page.tilewidth * page.tilelength * page.tiledepth > MAX_PIXELS:
        raise ValueError("a TIFF tile is larger than any picture")
    # tifffile would paint what is missing black.
    segments = list(zip(page.dataoffsets, page.databytecounts, strict=True))
    if len(segments) < math.prod(page.chunked) or not all(
        start and length and start + length <= len(data) for start, length in segments
    ):
        raise ValueError("part of the TIFF data is missing")
    if page.compression in _DEFLATE:
        most = 2 * math.prod(page.chunks) * (page.dtype.itemsize if page.dtype else 8)
        for start, length in segments:
            if length > _SAFE_DEFLATED_BYTES:
                inflater = zlib.decompressobj()
                inflater.decompress(data[start : start + length], most)
                if not inflater.eof:
                    raise ValueError("a TIFF strip does not end with its pixels")


def _samples(data: bytes, page: TiffPage) -> NDArray[Any] | None:
    """The samples as stored. None for palettes, inks, JPEG and packed bits, which Pillow reads rightly."""
    if (
        page.photometric not in _PLAIN_COLOURS
        or page.bitspersample not in (8, 16, 32, 64)
        or page.predictor not in (PREDICTOR.NONE, PREDICTOR.HORIZONTAL)
    ):
        return None
    if page.compression in (COMPRESSION.NONE, *_DEFLATE):
        return page.asarray(maxworkers=1)
    if page.compression in _LENT_CODECS and page.dtype != np.uint8:
        return _with_lent_codec(data, page)
    return None


def _through_pillow(data: bytes, page: TiffPage, colour: bool) -> Bytes:
    # The header is pointed at the page, since Pillow must understand every page that it passes.
    layout = page.parent.tiff
    pointer = struct.pack(layout.offsetformat, page.offset)
    try:
        image = pillow.open_image(data[: len(pointer)] + pointer + data[2 * len(pointer) :], "TIFF")
    except OSError:
        names = (getattr(code, "name", code) for code in (page.photometric, page.compression))
        raise ImageError(
            "this kind of TIFF cannot be read ({}, {} compression): save it as PNG".format(*names)
        ) from None
    return pillow.from_image(image, colour)


def _with_lent_codec(data: bytes, page: TiffPage) -> NDArray[Any]:
    """Has Pillow unpack each strip or tile as plain bytes, which it cannot misread."""
    planes, _, height, width, channels = page.shaped
    rows, columns = (page.tilelength, page.tilewidth) if page.is_tiled else (page.rowsperstrip, width)
    stored = np.dtype(page.dtype).newbyteorder(page.parent.byteorder)
    samples = np.empty((planes, height, width, channels), page.dtype)
    corners = itertools.product(range(planes), range(0, height, rows), range(0, width, columns))
    for (plane, top, left), start, length in zip(
        corners, page.dataoffsets, page.databytecounts, strict=False
    ):
        size = (columns * channels * stored.itemsize, min(rows, height - top))
        unpacked = pillow.open_image(
            _as_grey_tiff(data[start : start + length], size, page.compression), "TIFF"
        )
        block = np.asarray(unpacked).view(stored).reshape(-1, columns, channels).astype(page.dtype)
        if page.predictor == PREDICTOR.HORIZONTAL:
            words = block.view(f"u{stored.itemsize}")
            words.cumsum(1, words.dtype, out=words)
        samples[plane, top : top + rows, left : left + columns] = block[:, : width - left]
    return samples


def _as_grey_tiff(strip: bytes, size: tuple[int, int], compression: int) -> bytes:
    """The smallest file that holds `strip` as 8-bit grey."""
    header = struct.pack("<2sHI", b"II", 42, 8 + len(strip))
    # Width, height, bits, compression, black is zero, the strip's offset, its rows and its length.
    tags = {
        256: size[0],
        257: size[1],
        258: 8,
        259: compression,
        262: 1,
        273: 8,
        278: size[1],
        279: len(strip),
    }
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return header + strip + struct.pack("<H", len(tags)) + entries + bytes(4)
