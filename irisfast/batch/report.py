"""report.html: one page that needs no network and no script, of the same size for any number of images."""

import base64
import heapq
import io
import os
from collections import Counter
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from operator import itemgetter
from string import Template

from irisfast.batch import layout, table
from irisfast.batch.folder import ResultsFolder
from irisfast.batch.histograms import Histogram, draw_histogram
from irisfast.errors import ImageError, IrisNotFoundError
from irisfast.image import as_grey
from irisfast.measures import RECOMMENDED
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.overlay import LEGEND, draw_thumbnail

_PICTURES, _ERRORS, _REASONS = 24, 100, 12
_THUMBNAIL, _JPEG_QUALITY = (288, 216), 80
_STATUS_TITLES = {table.OK: "segmented", table.NO_IRIS: "refused: no iris", table.ERROR: "errors"}

Row = dict[str, str]


class _Survey:
    """What the page shows, gathered in one pass over the rows."""

    def __init__(self, folder: ResultsFolder) -> None:
        names = [
            "confidence",
            "pupil_radius",
            "iris_radius",
            *(table.MEASURES if folder.with_quality else []),
        ]
        self.histograms = {name: Histogram() for name in names}
        self.reasons: Counter[tuple[str, str]] = Counter()
        self.quality_failures: Counter[str] = Counter()
        self.errors: list[Row] = []
        self._refused: dict[str, list[Row]] = {}
        self.least_confident = [
            row for _, row in heapq.nsmallest(_PICTURES, self._scan(folder), itemgetter(0))
        ]

    def refused(self) -> list[Row]:
        """Taken from each reason in turn, so that a rare one is not crowded out."""
        ranked = ((rank, row) for rows in self._refused.values() for rank, row in enumerate(rows))
        return [row for _, row in heapq.nsmallest(_PICTURES, ranked, itemgetter(0))]

    def _scan(self, folder: ResultsFolder) -> Iterator[tuple[float, Row]]:
        for row in folder.ledger.rows():
            if row["status"] == table.OK:
                self._measure(row)
                yield float(row["confidence"]), row
            else:
                self._note_failure(row)

    def _measure(self, row: Row) -> None:
        for name in ("pupil", "iris"):
            self.histograms[f"{name}_radius"].add(
                (float(row[f"{name}_rx"]) * float(row[f"{name}_ry"])) ** 0.5
            )
        for name, histogram in self.histograms.items():
            if row.get(name) and name != "iris_radius":
                histogram.add(float(row[name]))
        if row.get("quality_failures"):
            self.quality_failures.update(row["quality_failures"].split())

    def _note_failure(self, row: Row) -> None:
        # What follows a colon or a bracket is detail, and differs from image to image.
        kind = row["reason"].partition(":")[0].partition(" (")[0]
        self.reasons[row["status"], kind] += 1
        rows, most = (
            (self.errors, _ERRORS)
            if row["status"] == table.ERROR
            else (self._refused.setdefault(kind, []), _PICTURES)
        )
        if len(rows) < most:
            rows.append(row)


def write_report(folder: ResultsFolder, method: Method, model: Model | None) -> None:
    """The pictures are made by segmenting a few images again, so the run need not keep any."""
    counts, survey = folder.ledger.counts(), _Survey(folder)
    total = sum(counts[status] for status in _STATUS_TITLES)
    refused = [_figure(row, row["reason"], method, model) for row in survey.refused()]
    doubtful = [_figure(row, _doubts(row), method, model) for row in survey.least_confident]
    reasons = [[status, kind, f"{count:,}"] for (status, kind), count in survey.reasons.most_common(_REASONS)]
    errors = [[row["image"], row["reason"]] for row in survey.errors]
    charts = [
        draw_histogram(
            name,
            histogram,
            RECOMMENDED.get(name) if folder.with_quality else None,
            survey.quality_failures[name],
        )
        for name, histogram in survey.histograms.items()
        if histogram.count
    ]
    sections = [
        _section("Why images have no result", "", _table(["Status", "Reason", "Images"], reasons)),
        _section("Refused", f"{len(refused)} of {counts[table.NO_IRIS]:,}", _grid(refused)),
        _section("Least confident", f"{len(doubtful)} of {counts[table.OK]:,}. {LEGEND}", _grid(doubtful)),
        _section("Distributions", "Over the segmented images. Radii are in pixels.", _grid(charts)),
        _section("Errors", f"{len(errors)} of {counts[table.ERROR]:,}", _table(["Image", "Reason"], errors)),
    ]
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=escape(table.readable(os.path.basename(folder.path))),
        made_with=escape(
            ", ".join(
                f"{key} {value}" for key, value in folder.made_with.items() if value and key != "parameters"
            )
        ),
        format_version=layout.FORMAT_VERSION,
        counts=f"<li><b>{total:,}</b> images</li>"
        + "".join(
            f'<li class="{status}"><b>{counts[status]:,}</b> {title} ({counts[status] / total:.1%})</li>'
            for status, title in _STATUS_TITLES.items()
        ),
        sections="\n".join(sections),
    )
    layout.write_whole(folder.path, layout.REPORT, [page.encode()], durable=True)


def _doubts(row: Row) -> str:
    failures = ", ".join((row.get("quality_failures") or "").split()).replace("_", " ")
    return f"confidence {float(row['confidence']):.2f}" + (f"; out of range: {failures}" if failures else "")


def _figure(row: Row, note: str, method: Method, model: Model | None) -> str:
    caption = f"<figcaption><bdi>{escape(row['image'])}</bdi><br><small>{escape(note)}</small></figcaption>"
    try:
        grey = as_grey(row["path"])
        seg = method.segment(grey, model) if row["status"] == table.OK else None
    except (ImageError, IrisNotFoundError):
        return f"<figure><p>The image has changed or cannot be read.</p>{caption}</figure>"
    draw_thumbnail(grey, seg, _THUMBNAIL).save(
        jpeg := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY, subsampling=0
    )
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return f'<figure><img alt="{escape(note)}" src="{source}">{caption}</figure>'


def _grid(figures: list[str]) -> str:
    return f'<div class="grid">{"".join(figures)}</div>' if figures else ""


def _table(header: list[str], rows: list[list[str]]) -> str:
    head = "".join(f"<th>{name}</th>" for name in header)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>" if rows else ""


def _section(title: str, note: str, content: str) -> str:
    return f"<section><h2>{title}</h2><p>{escape(note)}</p>{content}</section>" if content else ""
