"""PIL images that the user opened, which Pillow may misread without a word."""

from PIL import Image

from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image import jpeg, pillow, png
from irisfast.image.sources import read_bytes

_SUBFILE_TAG, _REDUCED = 254, 1
_DEEP_COLOUR_FORMATS = ("PNG", "PPM", "TIFF", "JPEG2000")
_DAMAGE_CHECKS = {"JPEG": jpeg.check, "MPO": jpeg.check, "PNG": png.checked_pixel_chunks}
_ADVICE = "pass the file's path or bytes instead"


def read(image: Image.Image, colour: bool) -> Bytes:
    """The current frame, as `pillow.from_image` gives it. One not yet loaded is checked for damage."""
    if getattr(image, "tag_v2", {}).get(_SUBFILE_TAG, 0) & _REDUCED:
        raise ImageError(f"the PIL image is the file's thumbnail: {_ADVICE}")
    if (file := getattr(image, "fp", None)) and image.format in _DAMAGE_CHECKS:
        position = file.tell()
        file.seek(0)
        data = read_bytes(file)
        file.seek(position)
        _DAMAGE_CHECKS[image.format](data)
    pixels = pillow.from_image(image, colour)
    return pillow.unless_cut(pixels, image, _ADVICE) if image.format in _DEEP_COLOUR_FORMATS else pixels
