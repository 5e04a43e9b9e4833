"""HEIC, through the `heic` extra."""

import io

import numpy as np

from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image.pixels import Pictures, check_size, from_array, spread_grey_and_alpha


def open_pictures(data: bytes) -> Pictures:
    """The pictures of a HEIC file, without its thumbnails and depth maps. The decoder turns them upright."""
    try:
        import pi_heif
    except ImportError:
        raise ImageError(
            "reading HEIC needs the 'heic' extra: run pip install '.[heic]' in irisfast's source folder"
        ) from None
    file = pi_heif.open_heif(io.BytesIO(data))

    def read(index: int, colour: bool) -> Bytes:
        check_size(*file[index].size)
        pixels = np.array(file[index])
        return from_array(
            spread_grey_and_alpha(pixels, colour) if pixels.shape[2:] == (2,) else pixels, colour
        )

    return Pictures(len(file), read)
