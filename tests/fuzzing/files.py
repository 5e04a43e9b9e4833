"""Targets that give the image readers damaged files."""

import warnings
from functools import cache

import image_files
import numpy as np
from image_files import ISO_JPEG_2000, ISO_PNG, ISO_RAW, iso_eye, saved, tiff_bytes

from fuzzing.choices import Choices
from irisfast import ImageError
from irisfast.image import as_colour, pictures

SMALL = image_files.GREY[50:90, 70:130]


def spoil_bytes(choices, content):
    spoiled = bytearray(content)
    for _ in range(choices.byte() % 8):
        # Headers and directories lie at the two ends.
        place = choices.pick((choices.byte(), -1 - choices.byte(), choices.byte() * len(content) // 256))
        spoiled[place % len(content)] = choices.byte()
    return bytes(spoiled[: len(content) * choices.byte() // 256] if choices.is_wild() else spoiled)


@cache
def sound_files():
    colour = np.dstack([SMALL] * 3)
    deep = (colour.astype(np.uint16) * 4).astype(">u2")
    formats = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "JPEG2000", "WEBP", "AVIF")
    return [
        *(saved(pixels, format) for format in formats for pixels in (SMALL, colour)),
        saved(colour, "JPEG", progressive=True, restart_marker_rows=1),
        saved(SMALL.astype(np.uint16) * 4, "TIFF", compression="tiff_lzw"),
        tiff_bytes((SMALL[::2, ::2], {"subfiletype": 1}), (deep, {"compression": "zlib", "tile": (16, 32)})),
        image_files.png_bytes(60, 40, 16, 2, b"".join(b"\0" + row.tobytes() for row in deep)),
        b"P6 60 40 1023\n" + deep.tobytes(),
    ]


@cache
def iso_images():
    return [
        (SMALL.tobytes(), ISO_RAW, 8),
        (SMALL.astype(">u2").tobytes(), ISO_RAW, 16),
        (saved(SMALL, "PNG"), ISO_PNG, 8),
        (saved(SMALL, "JPEG2000"), ISO_JPEG_2000, 8),
    ]


def image_file(data):
    choices = Choices(data)
    return is_read(spoil_bytes(choices, choices.pick(sound_files())))


def iso_record(data):
    """A record of one or two eyes with spoiled fields, or a sound start and then the fuzzer's own bytes."""
    choices = Choices(data)
    eyes = []
    for _ in range(1 + choices.byte() % 2):
        image, format, depth = choices.pick(iso_images())
        eye = iso_eye(image, format, SMALL.shape, depth, choices.byte(), choices.byte() % 3)
        eyes.append(spoil_bytes(choices, eye[:64]) + eye[64:] if choices.byte() % 2 else eye)
    record = image_files.iso_record(*eyes)
    if choices.is_wild():
        record = record[: choices.pick((4, 8, 16))] + data
    content = spoil_bytes(choices, record) if choices.is_wild() else record
    # Damage to the record itself must be met by the parser's own checks, not by a stray exception.
    return is_read(content, unforeseen=(IndexError, TypeError, AttributeError, RecursionError, MemoryError))


def is_read(content, unforeseen=(MemoryError, RecursionError)):
    with warnings.catch_warnings(action="ignore"):
        try:
            found = list(pictures(content))
            if len(found) == 1:
                assert as_colour(content).shape[:2] == found[0].shape
        except ImageError as error:
            assert not isinstance(error.__cause__, unforeseen)
            return False
    assert {(grey.dtype.name, grey.ndim, grey.flags.c_contiguous) for grey in found} == {("uint8", 2, True)}
    return True
