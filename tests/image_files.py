"""A rendered eye, and writers for the kinds of file that hold one."""

import io
import struct
import zlib

import numpy as np
import tifffile
from PIL import Image

from irisfast.synthetic import Scene, render

GREY = render(Scene(width=200, height=150, iris_radius=45)).image
COLOUR = np.dstack([GREY] * 3)
ISO_RAW, ISO_JPEG_2000, ISO_PNG = 2, 10, 14


def saved(pixels, format, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def tiff_bytes(*pages):
    """Each page is its pixels and tifffile's options."""
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        for pixels, options in pages:
            writer.write(pixels, metadata=None, **options)
    return file.getvalue()


def png_bytes(width, height, depth, colour_type, rows=b"", interlace=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlace)
    body = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + body


def iso_eye(image, format, shape=GREY.shape, depth=8, properties=0, quality_blocks=1):
    """One representation of an ISO/IEC 19794-6:2011 record."""
    date_and_device = struct.pack(">HBBBBBH", 2020, 1, 1, 0, 0, 0, 0) + bytes(5)
    quality = bytes([quality_blocks]) + b"\x50\0\1\0\1" * quality_blocks
    picture = struct.pack(">HBBBBHHB", 1, 2, 1, format, properties, shape[1], shape[0], depth)
    range_roll_and_bounds = bytes(2) + b"\xff" * 4 + bytes(12)
    body = date_and_device + quality + picture + range_roll_and_bounds + struct.pack(">I", len(image)) + image
    return struct.pack(">I", 4 + len(body)) + body


def iso_record(*eyes):
    body = b"".join(eyes)
    return b"IIR\x00020\0" + struct.pack(">IHBB", 16 + len(body), len(eyes), 0, len(eyes)) + body
