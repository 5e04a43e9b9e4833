"""Finds each image's mask by its name, and reads the region out of a mask file."""

import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np

from irisfast.arrays import Bytes, Mask
from irisfast.errors import DataError
from irisfast.image import as_colour, as_grey
from irisfast.image.names import is_image_name

MASK_SUFFIX = "_mask"
# A mask with a few greys marks classes; one with many has soft edges or JPEG noise.
_MOST_CLASSES = 8
_NOISE_LEVELS = 8
_ADVICE = "a mask is white for the region and black elsewhere"


def pair_masks(images: Path, masks: Path) -> dict[Path, Path | None]:
    """Each image under the folder `images`, with its mask under `masks` or None.

    Names match in any case, and however their accents are encoded, as they do on Windows and macOS.

    Raises:
        DataError: The names leave it open which mask belongs to which image.
    """
    named: defaultdict[str, dict[Path, str]] = defaultdict(dict)
    for mask, stem in _stems(masks).items():
        named[_folded(stem)][mask] = stem
    stems = _stems(images)
    spellings = defaultdict(set)
    for stem in stems.values():
        spellings[_folded(stem)].add(stem)

    def mask_of(image: Path, stem: str) -> Path | None:
        for name in (stem, stem + MASK_SUFFIX, stem + image.suffix):
            alike = named[_folded(name)]
            found = [mask for mask, own in alike.items() if own == name]
            # Images whose names differ only in case need masks that are spelled exactly like them.
            if not found and len(spellings[_folded(stem)]) == 1:
                found = list(alike)
            if len(found) > 1:
                raise DataError(f"{found[0]} and {found[1]} are both the mask of one image")
            if found:
                return found[0]
        return None

    pairs = {image: mask_of(image, stem) for image, stem in stems.items()}
    if any(named.values()) and not any(pairs.values()):
        raise DataError(
            f"{images.parent}: no mask is named after an image; the mask of {images.name}/a.jpg "
            f"is {masks.name}/a.png or {masks.name}/a{MASK_SUFFIX}.png"
        )
    return pairs


def read_region(path: Path) -> Mask:
    """The lighter of a mask's two levels, or its opaque part where only alpha marks a region.

    Raises:
        DataError: The file does not show which part is the region.
    """
    pixels = as_colour(path)
    grey = as_grey(pixels)
    if pixels.shape[2:] != (4,) or np.ptp(pixels[..., 3]) == 0:
        return _lighter(grey, path)
    opaque = _lighter(pixels[..., 3], path)
    if np.ptp(grey) == 0 or _is_photograph(grey[opaque]):
        return opaque
    region = _lighter(grey, path) & opaque
    if not region.any():
        raise DataError(f"{path} is transparent wherever it is white; {_ADVICE}")
    return region


def _is_photograph(levels: Bytes) -> bool:
    """As in an iris cut out of its picture. A mask's pixels keep close to its darkest or lightest level."""
    darkest, lightest = int(levels.min()), int(levels.max())
    between = (levels > darkest + _NOISE_LEVELS) & (levels < lightest - _NOISE_LEVELS)
    return bool(between.mean() > 0.5)


def _lighter(plane: Bytes, path: Path) -> Mask:
    levels = np.flatnonzero(np.bincount(plane.ravel())).tolist()
    if 2 < len(levels) <= _MOST_CLASSES:
        raise DataError(f"{path} has the grey levels {levels}, like a map of classes; {_ADVICE}")
    if len(levels) == 1 and levels[0] > 0:
        raise DataError(f"{path} has the level {levels[0]} everywhere; {_ADVICE}")
    lighter: Mask = plane > (levels[0] + levels[-1]) // 2
    return lighter


def _stems(folder: Path) -> dict[Path, str]:
    files = (path for path in sorted(folder.rglob("*")) if is_image_name(path.name) and not path.is_dir())
    return {path: path.relative_to(folder).with_suffix("").as_posix() for path in files}


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
