"""PGM and PPM, whose samples follow a line of text. Pillow cuts deep colour to 8 bits, and does it slowly."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfast.image import pillow
from irisfast.image.pixels import Pictures, check_size, from_array

_NUMBER = rb"(?:\s|#[^\r\n]*+)++(\d{1,9})"
_HEADER = re.compile(rb"\s*+P([2356])" + 3 * _NUMBER + rb"\s")
_AS_TEXT, _COLOUR = (2, 3), (3, 6)


def open_pictures(data: bytes) -> Pictures:
    """The pictures of a PBM, PGM, PPM or PFM file. A binary PGM or PPM may hold several, end to end."""
    found: list[NDArray[Any]] = []
    position = 0
    while header := _HEADER.match(data, position):
        kind, width, height, white = map(int, header.groups())
        if white < 255 or (white == 255 and kind in _AS_TEXT):
            break
        check_size(width, height)
        count = height * width * (3 if kind in _COLOUR else 1)
        if kind in _AS_TEXT:
            samples = np.array(data[header.end() :].split(maxsplit=count)[:count]).astype(np.uint16)
            position = len(data)
        else:
            samples = np.frombuffer(data, "u1" if white == 255 else ">u2", count, header.end())
            position = header.end() + samples.nbytes
        found.append(samples.reshape(height, width, count // (height * width)))
    if not found:
        return pillow.frames(pillow.open_image(data, "PPM"))
    return Pictures(len(found), lambda index, colour: from_array(found[index].copy(), colour))
