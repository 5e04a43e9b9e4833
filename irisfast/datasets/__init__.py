"""Labelled sets of eye images, for training and evaluation. docs/evaluation.md has the layouts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from irisfast.arrays import Mask
from irisfast.datasets.index_table import Row, read_index
from irisfast.datasets.masks import pair_masks, read_region
from irisfast.errors import ArgumentError, DataError
from irisfast.shapes import Ellipse

MaskKind = Literal["usable", "visible", "visible+pupil", "pupil"]
MASK_KINDS: tuple[MaskKind, ...] = get_args(MaskKind)

_INDEX, _IMAGES, _MASKS = "index.csv", "images", "masks"
_SPLITS = ("train", "val", "test")
_ELLIPSE_COLUMNS = {
    name: [f"{name}_{part}" for part in ("x", "y", "rx", "ry", "angle")] for name in ("pupil", "iris")
}
_LID_COLUMNS = {name: [f"{name}_{part}" for part in ("x", "y", "r")] for name in ("upper_lid", "lower_lid")}
_NUMERIC = frozenset().union(*_ELLIPSE_COLUMNS.values(), *_LID_COLUMNS.values())


@dataclass(frozen=True)
class Circle:
    """The truth for an eyelid: a circle that the open eye lies inside.

    Attributes:
        x: The column of its centre, in pixels.
        y: The row of its centre, in pixels.
        radius: In pixels.
    """

    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Sample:
    """One image and what is known about it. Whatever its set does not give is None.

    Attributes:
        set_name: The name of its set's folder.
        image: The picture's file.
        split: "train", "val" or "test".
        subject: Who it shows.
        eye: Which of all the eyes in its set it shows.
        mask: The true mask's file.
        mask_kind: What white means in that mask.
        pupil: The whole pupil, in pixels.
        iris: The whole limbus, in pixels.
        upper_lid: A circle whose top is the upper lid.
        lower_lid: A circle whose bottom is the lower lid.
    """

    set_name: str
    image: Path
    split: str | None = None
    subject: str | None = None
    eye: str | None = None
    mask: Path | None = None
    mask_kind: MaskKind | None = None
    pupil: Ellipse | None = None
    iris: Ellipse | None = None
    upper_lid: Circle | None = None
    lower_lid: Circle | None = None

    @property
    def has_truth(self) -> bool:
        """Whether there is a mask or a boundary to compare a result with."""
        return bool(self.mask or self.iris or self.pupil)

    def read_mask(self, image_shape: tuple[int, ...] | None = None) -> Mask:
        """Read the true mask.

        Args:
            image_shape: The height and width of the decoded image, to check the mask against.

        Returns:
            True in the region: the lighter of the mask's two levels, or the opaque part of an alpha mask.

        Raises:
            DataError: There is no mask, it has another size, or it does not show which part is the region.
        """
        if self.mask is None:
            raise DataError(f"{self.image} has no mask")
        region = read_region(self.mask)
        if image_shape and image_shape != region.shape:
            own, wanted = (f"{width}x{height}" for height, width in (region.shape, image_shape))
            raise DataError(f"{self.mask} is {own}, but its image is {wanted}")
        return region


def read_samples(
    *folders: str | os.PathLike[str], split: str | None = None, mask_kind: MaskKind = "usable"
) -> list[Sample]:
    """List the images of labelled sets, with their truth. No image is decoded.

    Args:
        *folders: Each is one set, or a folder of sets.
        split: Keeps only "train", "val" or "test". A set that has no splits is kept whole.
        mask_kind: What white means in masks whose set does not say.

    Returns:
        The samples, set by set.

    Raises:
        DataError: A set cannot be read, or no image is left.
    """
    if mask_kind not in MASK_KINDS:
        raise ArgumentError(f"mask_kind must be one of {', '.join(MASK_KINDS)}, not {mask_kind!r}")
    samples: list[Sample] = []
    for name, folder in _name_sets([found for top in folders for found in _find_sets(Path(top))]):
        read = _read_indexed if (folder / _INDEX).exists() else _read_plain
        samples += read(folder, name, mask_kind)
    chosen = [s for s in samples if split is None or s.split in (None, split.lower())]
    if not chosen:
        places = ", ".join(map(str, folders))
        splits = ", ".join(sorted({str(sample.split) for sample in samples}))
        raise DataError(
            f"{places}: no image is in the split {split!r}, only in {splits}"
            if samples
            else f"{places}: no images are listed"
        )
    return chosen


def _is_set(folder: Path) -> bool:
    return (folder / _INDEX).exists() or _subfolder(folder, _IMAGES).is_dir()


def _find_sets(path: Path) -> list[Path]:
    try:
        if path.name == _INDEX and path.is_file():
            return [path.parent]
        sets = [path] if _is_set(path) else sorted(filter(_is_set, path.iterdir()))
    except OSError as error:
        raise DataError(f"{error.filename}: {error.strerror}") from None
    if not sets:
        raise DataError(
            f"{path} holds no labelled set: neither it nor a folder in it has an {_INDEX}, "
            f"or {_IMAGES}/ beside {_MASKS}/"
        )
    return sets


def _name_sets(folders: list[Path]) -> Iterator[tuple[str, Path]]:
    """Each set once, under its folder's name, or its whole path where two share a name."""
    unique = {folder.resolve(): folder for folder in folders}
    names = [whole.name for whole in unique]
    for whole, folder in unique.items():
        yield (whole.name if names.count(whole.name) == 1 else str(whole)), folder


def _read_indexed(folder: Path, name: str, mask_kind: MaskKind) -> list[Sample]:
    rows = read_index(folder / _INDEX, _NUMERIC)
    has_splits = any("split" in row.cells for row in rows)
    samples: list[Sample] = []
    listed: dict[Path, set[Ellipse | None]] = {}
    for row in rows:
        image, mask = _file(row, "image", folder), _file(row, "mask", folder)
        if image is None:
            raise row.error("the image cell is empty")
        iris, earlier = _ellipse(row, "iris"), listed.setdefault(image, set())
        if earlier and (iris is None or earlier & {iris, None}):  # a face has a row for each eye
            raise row.error(f"{row.cells['image']} is listed twice, and not with a different iris each time")
        earlier.add(iris)
        split = row.cells.get("split", "").lower()
        if has_splits and split not in _SPLITS:  # a slip here would silently leave the image out
            raise row.error(
                f"the split is {repr(split) if split else 'empty'}, not one of {', '.join(_SPLITS)}"
            )
        sample = Sample(
            set_name=name,
            image=image,
            split=split or None,
            subject=row.cells.get("subject"),
            eye=row.cells.get("eye"),
            mask=mask,
            mask_kind=_mask_kind(row, mask_kind) if mask else None,
            pupil=_ellipse(row, "pupil"),
            iris=iris,
            upper_lid=_lid(row, "upper_lid"),
            lower_lid=_lid(row, "lower_lid"),
        )
        samples.append(sample)
    return samples


def _file(row: Row, column: str, folder: Path) -> Path | None:
    if column not in row.cells:
        return None
    path = folder / row.cells[column].replace("\\", "/")
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        raise row.error(f"the {column} {row.cells[column]!r} is not a file in {folder}")
    return path


def _mask_kind(row: Row, default: MaskKind) -> MaskKind:
    text = row.cells.get("mask_kind", default)
    for kind in MASK_KINDS:
        if kind == text.lower():
            return kind
    raise row.error(f"mask_kind is {text!r}, not one of {', '.join(MASK_KINDS)}")


def _ellipse(row: Row, name: str) -> Ellipse | None:
    values = row.numbers(_ELLIPSE_COLUMNS[name])
    if values is None:
        return None
    x, y, rx, ry, angle = values
    if min(rx, ry) <= 0:
        raise row.error(f"{name}_rx and {name}_ry must be above zero")
    if abs(angle) > 2 * np.pi + 0.01:  # a full turn, rounded up
        raise row.error(f"{name}_angle is {angle:g}, which looks like degrees; give radians")
    return Ellipse(x, y, rx, ry, angle)


def _lid(row: Row, name: str) -> Circle | None:
    values = row.numbers(_LID_COLUMNS[name])
    return None if values is None else Circle(*values)


def _read_plain(folder: Path, name: str, mask_kind: MaskKind) -> list[Sample]:
    pairs = pair_masks(_subfolder(folder, _IMAGES), _subfolder(folder, _MASKS))
    return [
        Sample(name, image, mask=mask, mask_kind=mask_kind if mask else None) for image, mask in pairs.items()
    ]


def _subfolder(folder: Path, name: str) -> Path:
    """The folder of this name, in whatever case it is spelled."""
    spellings = (folder / spelling for spelling in (name, name.title(), name.upper()))
    return next(filter(Path.is_dir, spellings), folder / name)
