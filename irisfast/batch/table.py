"""The columns of results.csv, and the text of its rows."""

import csv
import io
import re
from collections.abc import Iterable

from irisfast.measures import Quality
from irisfast.results import Segmentation

OK, NO_IRIS, ERROR = "ok", "no_iris", "error"
NOT_MEASURED = "not_measured"
"""In `quality_failures`, where an empty cell would read as a pass."""

# A new column goes after those of format 1, so that programs which count columns keep working.
ELLIPSE_PARTS = ("x", "y", "rx", "ry", "angle")
_ELLIPSES = [f"{name}_{part}" for name in ("pupil", "iris") for part in ELLIPSE_PARTS]
COLUMNS = ["image", "status", "reason", *_ELLIPSES, "confidence", "mask"]
_FIRST_MEASURES = [
    *("usable_iris_area", "iris_sclera_contrast", "iris_pupil_contrast", "grey_scale_use", "iris_radius"),
    *("dilation", "concentricity", "margin_adequacy", "sharpness", "off_angle"),
]
_LATER_MEASURES = ["pupil_circularity", "defocus", "motion_blur", "burnt_area"]
FORMAT_1_QUALITY_COLUMNS = [*_FIRST_MEASURES, "quality_failures"]
QUALITY_COLUMNS = [*FORMAT_1_QUALITY_COLUMNS, *_LATER_MEASURES, "quality_score", "quality_limits"]
LAST_COLUMNS = ["reason_code", "eye", "eyes", "version", "model"]
MEASURES = ["quality_score", *_FIRST_MEASURES, *_LATER_MEASURES]

UNMEASURED_CELLS = ",".join(NOT_MEASURED * (name == "quality_failures") for name in QUALITY_COLUMNS)

_FORMULA_STARTS = ("=", "+", "-", "@")
# Where spreadsheets split lines at semicolons or tabs, quotes keep those in one cell too.
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def columns(with_quality: bool) -> list[str]:
    """The table's header."""
    return COLUMNS + QUALITY_COLUMNS * with_quality + LAST_COLUMNS


def image_cell(path: str) -> str:
    """The path as given, in a form that a spreadsheet keeps as text."""
    path = readable(path)
    if path.startswith(_FORMULA_STARTS) or path[:1].isspace():
        path = f"./{path}"
    return cell(path)


def found_cells(seg: Segmentation, mask: str) -> str:
    """The cells from `status` to `mask` of an eye that was found."""
    ellipses = ",".join(
        f"{e.x:.3f},{e.y:.3f},{e.rx:.3f},{e.ry:.3f},{e.angle:.4f}" for e in (seg.pupil, seg.iris)
    )
    return f"{OK},,{ellipses},{seg.confidence:.4f},{cell(mask)}"


def failed_cells(status: str, reason: str) -> str:
    """The cells from `status` to `mask` of an image without a result."""
    return f"{status},{cell(' '.join(readable(reason).split()))}" + "," * (len(COLUMNS) - 3)


def quality_cells(quality: Quality, limits: str) -> str:
    """The cells of QUALITY_COLUMNS. `limits` is the text of those that the measures were judged by."""

    def numbers(names: Iterable[str]) -> str:
        values = (getattr(quality, name) for name in names)
        return ",".join("" if value is None else f"{value:.2f}" for value in values)

    later = numbers([*_LATER_MEASURES, "score"])
    return f"{numbers(_FIRST_MEASURES)},{' '.join(quality.failures)},{later},{cell(limits)}"


def parsed(text: str, names: list[str]) -> list[dict[str, str]]:
    """Lines of cells as rows by column name."""
    return [dict(zip(names, cells, strict=True)) for cells in csv.reader(io.StringIO(text, newline=""))]


def readable(text: str) -> str:
    """Bytes of a file name that are not UTF-8 become \\xNN, so that the table stays valid UTF-8."""
    try:
        return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:  # half of a UTF-16 pair, which Windows allows in a name
        return text.encode(errors="backslashreplace").decode()


def cell(text: str) -> str:
    """Text as one cell of a line."""
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
