"""The columns of results.csv, and the text of its rows."""

import csv
import io
from collections.abc import Iterable
from dataclasses import fields

from irisfast.measures import Quality
from irisfast.results import Segmentation

OK, NO_IRIS, ERROR = "ok", "no_iris", "error"

_ELLIPSES = [f"{name}_{part}" for name in ("pupil", "iris") for part in ("x", "y", "rx", "ry", "angle")]
COLUMNS = ["image", "status", "reason", *_ELLIPSES, "confidence", "mask"]
MEASURES = [field.name for field in fields(Quality)]
QUALITY_COLUMNS = [*MEASURES, "quality_failures"]

_FORMULA_STARTS = ("=", "+", "-", "@")


def image_cell(path: str) -> str:
    """The path as given, in a form that a spreadsheet keeps as text."""
    path = readable(path)
    if path.startswith(_FORMULA_STARTS) or path[:1].isspace():
        path = f"./{path}"
    # Where spreadsheets split lines at semicolons or tabs, quotes keep the name in one cell.
    return _line([path], quoted=";" in path or "\t" in path)


def found_cells(seg: Segmentation, mask: str) -> str:
    ellipses = ",".join(
        f"{e.x:.3f},{e.y:.3f},{e.rx:.3f},{e.ry:.3f},{e.angle:.4f}" for e in (seg.pupil, seg.iris)
    )
    return f"{OK},,{ellipses},{seg.confidence:.4f},{_line([mask])}"


def failed_cells(status: str, reason: str) -> str:
    cells = [status, " ".join(readable(reason).split())]
    return _line(cells + [""] * (len(COLUMNS) - 1 - len(cells)))


def quality_cells(quality: Quality) -> str:
    values = (getattr(quality, name) for name in MEASURES)
    return _line([*("" if value is None else f"{value:.2f}" for value in values), " ".join(quality.failures)])


def readable(text: str) -> str:
    """Bytes of a file name that are not UTF-8 become \\xNN, so that the table stays valid UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _line(cells: Iterable[str], *, quoted: bool = False) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL).writerow(cells)
    return text.getvalue().removesuffix("\r\n")
