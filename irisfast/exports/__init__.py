"""Files for the recognition tools that users already have. docs/exports.md describes each."""

import io
import math
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from irisfast._core.recognition import rubber_sheet
from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.errors import ArgumentError
from irisfast.image import ImageLike, grey_for
from irisfast.measures import SIDE_MARGIN, VERTICAL_MARGIN
from irisfast.recognition.normalization import normalize
from irisfast.results import Segmentation

Files = dict[str, bytes]
"""Contents, by the suffix that follows the image's stem in the file's name."""

# Both tools read whole pixels, so a curve needs enough points for the rounding to average out.
CURVE_POINTS = 64
DIRECTIONS = np.linspace(0, 2 * math.pi, CURVE_POINTS, endpoint=False)
USIT_SHEET = (64, 512)
LID_REACH = 1.5  # in iris radii to each side


def export(format: str, image: ImageLike, seg: Segmentation, stem: str | os.PathLike[str]) -> list[Path]:
    """Write a result in the form that another tool reads.

    Args:
        format: "normalized", "osiris", "usit" or "iso-cropped".
        image: The picture that `seg` was made from.
        seg: The result.
        stem: The path that each of the format's suffixes is added to. Its folder is created.

    Returns:
        The paths of the files. Pictures are 8-bit grey, and coordinates are those of the upright image.

    Raises:
        ArgumentError: The format is unknown, or the picture has another size than the result.
    """
    files = {
        Path(os.fspath(stem) + suffix): data for suffix, data in export_files(format, image, seg).items()
    }
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(files)


def export_files(format: str, image: ImageLike, seg: Segmentation) -> Files:
    """Make the files of `export` in memory.

    Args:
        format: As for `export`.
        image: The picture that `seg` was made from.
        seg: The result.

    Returns:
        Each file's content, by its suffix.

    Raises:
        ArgumentError: As for `export`.
    """
    if format not in _WRITERS:
        raise ArgumentError(f"unknown export format {format!r}: choose from {', '.join(FORMATS)}")
    return _WRITERS[format](image, seg)


def normalized(image: ImageLike, seg: Segmentation) -> Files:
    """The 512x64 rubber sheet of `irisfast.normalize` and its mask.

    Args:
        image: The picture that `seg` was made from.
        seg: The eye.

    Returns:
        The content of each file, by the ending of its name.
    """
    return _sheet_files(*normalize(image, seg))


def osiris(image: ImageLike, seg: Segmentation) -> Files:
    """The contours and the mask that OSIRIS 4.1 loads in place of its own segmentation.

    Its angles run anticlockwise on screen, so a `normalized` sheet cannot stand in for one of its own.

    Args:
        image: The picture that `seg` was made from.
        seg: The eye.

    Returns:
        The content of each file, by the ending of its name.
    """
    grey_for(image, seg.shape)  # OSIRIS will lay the mask over this image
    lines = [str(CURVE_POINTS)] * 2
    for ellipse in (seg.pupil, seg.iris):
        # OSIRIS turns anticlockwise on screen.
        points = zip(_whole_pixels(ellipse.points(-DIRECTIONS)), DIRECTIONS, strict=True)
        lines.append(" ".join(f"{x} {y} {theta:.6f}" for (x, y), theta in points))
    return {"_para.txt": _text(lines), "_mask.bmp": _encode(_white(seg.mask), "BMP")}


def usit(image: ImageLike, seg: Segmentation) -> Files:
    """The four point files of USIT's manuseg, and the texture and mask that its encoders read.

    The texture is sampled on manuseg's grid, and its contrast is not enhanced.

    Args:
        image: The picture that `seg` was made from.
        seg: The eye.

    Returns:
        The content of each file, by the ending of its name.
    """
    grey = grey_for(image, seg.shape)
    # manuseg starts on the pupil's boundary, and steps by the ellipse's parameter, not by direction.
    sheet = rubber_sheet(grey, seg.labels, seg.pupil, seg.iris, USIT_SHEET, row_offset=0, affine=True)
    columns = np.rint(seg.iris.x + seg.iris.radius * np.linspace(-LID_REACH, LID_REACH, CURVE_POINTS))
    curves = {
        "_inner.txt": seg.pupil.points(DIRECTIONS),
        "_outer.txt": seg.iris.points(DIRECTIONS),
        "_upper.txt": np.column_stack([columns, seg.eyelids.upper(columns)]),
        "_lower.txt": np.column_stack([columns, seg.eyelids.lower(columns)]),
    }
    files = {suffix: _text([f"{x} {y}" for x, y in _whole_pixels(curve)]) for suffix, curve in curves.items()}
    return files | _sheet_files(*sheet)


def iso_cropped(image: ImageLike, seg: Segmentation) -> Files:
    """The grey image cropped to 3.2 by 2.4 iris radii around the iris, black beyond the frame.

    The radius is that of the circle with the limbus's area. Pixels are copied without scaling.

    Args:
        image: The picture that `seg` was made from.
        seg: The eye.

    Returns:
        The content of each file, by the ending of its name.
    """
    grey, iris = grey_for(image, seg.shape), seg.iris
    # An iris seen from far aside can be taller than that, and is kept whole.
    width, height = (
        max(round(2 * (1 + margin) * iris.radius), math.ceil(2 * extent))
        for margin, extent in zip((SIDE_MARGIN, VERTICAL_MARGIN), iris.extents, strict=True)
    )
    left, top = round(iris.x - (width - 1) / 2), round(iris.y - (height - 1) / 2)
    crop = Image.fromarray(grey).crop((left, top, left + width, top + height))
    return {"_cropped.png": _encode(np.asarray(crop), "PNG")}


_WRITERS: dict[str, Callable[[ImageLike, Segmentation], Files]] = {
    "normalized": normalized,
    "osiris": osiris,
    "usit": usit,
    "iso-cropped": iso_cropped,
}
FORMATS = tuple(_WRITERS)


def _sheet_files(sheet: Bytes, valid: Mask) -> Files:
    return {"_texture.png": _encode(sheet, "PNG"), "_mask.png": _encode(_white(valid), "PNG")}


def _whole_pixels(points: Doubles) -> list[list[int]]:
    rounded: list[list[int]] = np.rint(points).astype(int).tolist()
    return rounded


def _text(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _white(mask: Mask) -> Bytes:
    return mask.view(np.uint8) * np.uint8(255)


def _encode(pixels: Bytes, format: str) -> bytes:
    file = io.BytesIO()
    # Harder compression gains little on sensor noise and takes longer than the segmentation.
    Image.fromarray(pixels).save(file, format, compress_level=1)
    return file.getvalue()
