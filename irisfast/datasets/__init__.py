"""Labelled sets of eye images, for training and evaluation. docs/evaluation.md has the layouts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from irisfast.arrays import Mask
from irisfast.datasets.index_table import Row, read_index
from irisfast.errors import ArgumentError, DataError
from irisfast.image import as_grey
from irisfast.image.names import is_image_name
from irisfast.shapes import Ellipse

MaskKind = Literal["usable", "visible", "visible+pupil", "pupil"]
MASK_KINDS: tuple[MaskKind, ...] = get_args(MaskKind)

_INDEX, _IMAGES, _MASKS = "index.csv", "images", "masks"
_SPLITS = ("train", "val", "test")
_MASK_SUFFIX = "_mask"
# A mask with a few greys marks classes; one with many has soft edges or JPEG noise.
_MOST_CLASSES = 8
_ELLIPSE_COLUMNS = {
    name: [f"{name}_{part}" for part in ("x", "y", "rx", "ry", "angle")] for name in ("pupil", "iris")
}
_LID_COLUMNS = {name: [f"{name}_{part}" for part in ("x", "y", "r")] for name in ("upper_lid", "lower_lid")}
_NUMERIC = frozenset().union(*_ELLIPSE_COLUMNS.values(), *_LID_COLUMNS.values())


@dataclass(frozen=True)
class Circle:
    """The truth for an eyelid: a circle that the open eye lies inside."""

    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Sample:
    """One image and what is known about it. Whatever its set does not give is None."""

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
        return bool(self.mask or self.iris or self.pupil)

    def read_mask(self, image_shape: tuple[int, ...] | None = None) -> Mask:
        """True where the mask is white, whether white is stored as 1 or as 255.

        Given the shape of the decoded image, a mask of another size raises DataError.
        """
        if self.mask is None:
            raise DataError(f"{self.image} has no mask")
        grey = as_grey(self.mask)
        if image_shape and image_shape != grey.shape:
            own, wanted = (f"{width}x{height}" for height, width in (grey.shape, image_shape))
            raise DataError(f"{self.mask} is {own}, but its image is {wanted}")
        levels = np.flatnonzero(np.bincount(grey.ravel()))
        if 2 < len(levels) <= _MOST_CLASSES:
            raise DataError(
                f"{self.mask} has the grey levels {levels.tolist()}, like a map of classes; "
                "a mask is white for the region and black elsewhere"
            )
        return grey > int(levels[-1]) // 2


def read_samples(
    *folders: str | os.PathLike[str], split: str | None = None, mask_kind: MaskKind = "usable"
) -> list[Sample]:
    """The samples of each folder, which is one set or a folder of sets.

    `split` keeps one split; a set that has no splits is kept whole. `mask_kind` says what white
    means in masks whose set does not say.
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
    return (folder / _INDEX).exists() or (folder / _IMAGES).is_dir()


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
    samples: dict[Path, Sample] = {}
    for row in rows:
        image, mask = _file(row, "image", folder), _file(row, "mask", folder)
        if image is None:
            raise row.error("the image cell is empty")
        if image in samples:
            raise row.error(f"{row.cells['image']} is listed twice")
        split = row.cells.get("split", "").lower()
        if has_splits and split not in _SPLITS:  # a slip here would silently leave the image out
            raise row.error(
                f"the split is {repr(split) if split else 'empty'}, not one of {', '.join(_SPLITS)}"
            )
        samples[image] = Sample(
            set_name=name,
            image=image,
            split=split or None,
            subject=row.cells.get("subject"),
            eye=row.cells.get("eye"),
            mask=mask,
            mask_kind=_mask_kind(row, mask_kind) if mask else None,
            pupil=_ellipse(row, "pupil"),
            iris=_ellipse(row, "iris"),
            upper_lid=_lid(row, "upper_lid"),
            lower_lid=_lid(row, "lower_lid"),
        )
    return list(samples.values())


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
    masks: dict[str, Path] = {}
    for stem, mask in _files_by_stem(folder / _MASKS):
        if masks.setdefault(stem, mask) != mask:
            raise DataError(f"{masks[stem]} and {mask} are both the mask of one image")
    samples = []
    for stem, image in _files_by_stem(folder / _IMAGES):
        found = masks.get(stem) or masks.get(stem + _MASK_SUFFIX)
        samples.append(Sample(name, image, mask=found, mask_kind=mask_kind if found else None))
    if masks and not any(sample.mask for sample in samples):
        raise DataError(
            f"{folder}: no mask is named after an image; the mask of {_IMAGES}/a.jpg "
            f"is {_MASKS}/a.png or {_MASKS}/a{_MASK_SUFFIX}.png"
        )
    return samples


def _files_by_stem(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        if is_image_name(path.name) and not path.is_dir():
            yield path.relative_to(folder).with_suffix("").as_posix(), path
