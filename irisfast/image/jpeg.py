"""JPEG, through a decoder that reports damage. Pillow would fill in what is missing, and say nothing."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import simplejpeg

from irisfast._core.sampling import to_grey
from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image.pixels import ORIENTATION_TAG, Pictures, check_size, upright

_START, _END = b"\xff\xd8", b"\xff\xd9"
_SCAN, _HUFFMAN, _JFIF, _METADATA, _ADOBE = 0xDA, 0xC4, 0xE0, 0xE1, 0xEE
_FRAMES = frozenset(range(0xC0, 0xD0)) - {_HUFFMAN, 0xC8, 0xCC}
_SEQUENTIAL = (0xC0, 0xC1)
_FIRST_AC_TABLE = 0x10

_SEGMENT = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]..", re.DOTALL)
_RESTART = re.compile(rb"\xff[\xd0-\xd7]")
_NOT_ZERO = re.compile(rb"[^\0]")
_XMP_ORIENTATION = re.compile(rb'tiff:Orientation(?:="|>)([0-9])')
# Phones append maps of depth or brightness, some at the picture's own size.
_AUXILIARY = re.compile(rb"hdrgm:|ts:21496|apdi:")
_STRAY_BYTES = re.compile(r"(\d+) extraneous bytes before marker 0x(\w\w)")
_DAMAGE = ("Corrupt JPEG", "Premature end", "Inconsistent progression")

_FEW_STRAY_BYTES = 8
_ZEROED = bytes(256)  # half a disk sector
_MOST_SEGMENTS = 10_000


class _Header(NamedTuple):
    segments: list[bytes]
    """Each with its marker and length, up to that of the first scan."""
    frame: bytes
    """The segment that gives the size and the channels."""
    scan: int
    """Where the compressed pixels start."""


def open_pictures(data: bytes) -> Pictures:
    """The first picture, and any of the same kind after it, as in a stereo pair or a Motion JPEG stream."""
    first = header = _read_header(data, 0)
    found = [(0, first)]
    if data.find(first.frame, first.scan) >= 0:
        with suppress(ImageError):  # what follows a picture may be anything
            while (start := data.find(_START + b"\xff", header.scan)) >= 0:
                header = _read_header(data, start)
                if header.frame == first.frame and not _AUXILIARY.search(data, start, header.scan):
                    found.append((start, header))

    def read(index: int, colour: bool) -> Bytes:
        start, header = found[index]
        own = data[start : found[index + 1][0] if index + 1 < len(found) else None]
        return _read(own, header._replace(scan=header.scan - start) if start else header, colour)

    return Pictures(len(found), read)


def check(data: bytes) -> None:
    """Raises ValueError if the first picture is damaged. It is decoded at an eighth of its size."""
    _decode(data, _read_header(data, 0), "GRAY", min_width=1, min_height=1)


def _read_header(data: bytes, position: int) -> _Header:
    segments: list[bytes] = []
    frame = b""
    while (marker := _SEGMENT.search(data, position)) and len(segments) < _MOST_SEGMENTS:
        _, kind, high, low = marker[0]
        position = marker.end() + max(256 * high + low - 2, 0)
        segments.append(data[marker.start() : position])
        if kind in _FRAMES:
            frame = segments[-1]
        elif kind == _SCAN and frame:
            return _Header(segments, frame, position)
    raise ImageError("the image is truncated, or its header is damaged")


def _read(data: bytes, header: _Header, colour: bool) -> Bytes:
    channels = header.frame[9]
    pixels = _decode(data, header, "GRAY" if channels == 1 else "RGBA")
    if pixels is None or channels == 4:  # an unusual subsampling, or inks, whose conventions Pillow knows
        from irisfast.image import pillow

        return pillow.from_image(pillow.open_image(data, "JPEG"), colour)
    if channels == 1:
        pixels = pixels[..., 0]
    elif colour:
        pixels = pixels[..., :3]
    else:
        pixels = to_grey(pixels)
    return upright(pixels, _orientation(header))


def _decode(data: bytes, header: _Header, layout: str, **scale: Any) -> Bytes | None:
    """None where this decoder cannot read the file, but found no damage in it."""
    frame = header.frame
    check_size(256 * frame[7] + frame[8], 256 * frame[5] + frame[6])
    if frame[4] != 8:
        raise ImageError(f"a JPEG of {frame[4]} bits a sample cannot be read: save it as PNG")
    if _has_zeroed_stretch(data, header):
        raise ValueError("a stretch of the JPEG data is zeroed")
    pixels: Bytes
    with suppress(ValueError):
        pixels = simplejpeg.decode_jpeg(data, layout, **scale)
        return pixels
    # The decoder reports only its first complaint, so one about the header could hide one about the pixels.
    scan = data[header.scan :]
    data = _plain_header(header) + scan
    try:
        pixels = simplejpeg.decode_jpeg(data, layout, **scale)
    except ValueError as complaint:
        if not any(words in str(complaint) for words in _DAMAGE):
            return None
        if not _is_padding(str(complaint), scan, header):
            raise
        pixels = simplejpeg.decode_jpeg(data, layout, strict=False, **scale)
    return pixels


def _plain_header(header: _Header) -> bytes:
    """Without metadata and stray bytes, and with the fields that some cameras fill in wrongly put right."""
    parts = [_START]
    for segment in header.segments:
        kind = segment[1]
        if kind == _SCAN and header.frame[1] in _SEQUENTIAL:
            parts.append(segment[:-3] + bytes([0, 63, 0]))  # all 64 coefficients, at full precision
        elif kind == _JFIF and segment.startswith(b"JFIF\0", 4):
            parts.append(segment[:9] + b"\1" + segment[10:])  # the major version
        elif kind < _JFIF or kind == _ADOBE:
            parts.append(segment)
    return b"".join(parts)


def _is_padding(complaint: str, scan: bytes, header: _Header) -> bool:
    """Whether the decoder met only a camera's filler.

    Damage leaves bytes over too, when the decoder gets out of step and ends the picture early. Those are
    many, and look random.
    """
    stray, end = _STRAY_BYTES.search(complaint), scan.find(_END)
    if not stray or end < 0:
        return False
    restarts = [marker[1] % 8 for marker in _RESTART.findall(scan, 0, end)]
    if header.frame[1] in _SEQUENTIAL and any(number != place % 8 for place, number in enumerate(restarts)):
        return False
    count = int(stray[1])
    before_markers = scan[: end + len(_END)].split(b"\xff" + bytes.fromhex(stray[2]))[:-1]
    tails = (part[-count:] for part in before_markers)
    return count <= _FEW_STRAY_BYTES or any(tail.isascii() or len(set(tail)) == 1 for tail in tails)


def _has_zeroed_stretch(data: bytes, header: _Header) -> bool:
    """Zeros are valid codes, so the decoder may fall into step after a lost sector and notice nothing."""
    start = data.find(_ZEROED, header.scan)
    if start < 0 or data.find(_END, header.scan, start) >= 0 or _zeros_can_be_flat(header):
        return False
    after = _NOT_ZERO.search(data, start)
    is_padding = after and after[0] == b"\xff" and data[after.end() : after.end() + 1] != b"\0"
    return not is_padding


def _zeros_can_be_flat(header: _Header) -> bool:
    """Where the code of all zeros ends a block, a flat part of the picture is rightly a run of zeros."""
    if header.frame[1] not in _SEQUENTIAL:
        return True
    for segment in header.segments:
        tables = segment[4:] if segment[1] == _HUFFMAN else b""
        while tables:  # a name, the number of codes of each of 16 lengths, and then their meanings
            if tables[0] == _FIRST_AC_TABLE:
                return tables[17] == 0
            tables = tables[17 + sum(tables[1:17]) :]
    return False


def _orientation(header: _Header) -> object:
    orientation = None
    for segment in header.segments:
        if segment[1] != _METADATA:
            continue
        if segment.startswith(b"Exif\0\0", 4):
            from PIL import Image

            with suppress(Exception):  # viewers, too, show a picture with damaged metadata as it is stored
                (exif := Image.Exif()).load(segment[4:])
                return exif[ORIENTATION_TAG]
        elif in_xmp := _XMP_ORIENTATION.search(segment):
            orientation = int(in_xmp[1])
    return orientation
