"""BMP. The usual 24-bit kind needs no decoding, so it is read in place, several times as fast."""

import struct

import numpy as np

from irisfast.arrays import Bytes
from irisfast.image import pillow
from irisfast.image.pixels import Pictures, check_size, from_array

# Where the pixels start, the length of the info header, the width, height, depth and compression.
_HEADER = struct.Struct("<10xIIii2xHI")
_FILE_HEADER_BYTES, _INFO_HEADER_BYTES = 14, 40


def open_pictures(data: bytes) -> Pictures:
    """The picture of a BMP file."""
    start, info_bytes, width, height, depth, compression = _HEADER.unpack_from(data)
    if depth != 24 or compression or not _INFO_HEADER_BYTES <= info_bytes <= start - _FILE_HEADER_BYTES:
        return pillow.frames(pillow.open_image(data, "BMP"))
    check_size(width, abs(height))
    row_bytes = (3 * width + 3) // 4 * 4

    def read(_: int, colour: bool) -> Bytes:
        stored = np.ndarray((abs(height), width, 3), np.uint8, data, start, (row_bytes, 3, 1))
        pixels = stored[..., ::-1] if colour else from_array(stored, False)  # blue comes first
        return np.ascontiguousarray(pixels[::-1] if height > 0 else pixels)  # and so does the bottom row

    return Pictures(1, read)
