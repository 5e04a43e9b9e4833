"""report.html: one page that needs no network and no script, of the same size for any number of images."""

import base64
import heapq
import io
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from importlib.resources import files
from operator import itemgetter
from string import Template
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from irisfast.batch import layout, table
from irisfast.batch.folder import REPORT_IS_STALE, ResultsFolder
from irisfast.batch.histograms import Histogram, draw_histogram
from irisfast.batch.job import find_eyes
from irisfast.errors import ImageError, IrisNotFoundError
from irisfast.image import as_colour, as_grey
from irisfast.image.sources import read_bytes
from irisfast.measures import parse_limits
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.overlay import LEGEND, draw_thumbnail
from irisfast.shapes import Ellipse

_PICTURES, _ERRORS, _REASONS = 24, 100, 12
_THUMBNAIL, _JPEG_QUALITY = (288, 216), 80
_STATUS_TITLES = {table.OK: "segmented", table.NO_IRIS: "refused: no iris", table.ERROR: "errors"}

# The confidence is the chance that both borders are right, so what matters is how near it comes to 1.
_CONFIDENCE_BANDS = (0.99, 0.95, 0.9, 0.75, 0.5, 0.0)
_STORED_LEGEND = "White: the stored borders and mask, where the eye was not segmented again."

Row: TypeAlias = dict[str, Any]
Segmenter: TypeAlias = tuple[Method, Model | None]


class _Survey:
    """What the page shows, gathered in one pass over the rows."""

    def __init__(self, folder: ResultsFolder) -> None:
        names = ["pupil_radius", "iris_radius", *(table.MEASURES if folder.settings.limits else [])]
        self.histograms = {name: Histogram() for name in names}
        self.bands: Counter[float] = Counter()
        self.expected_wrong: dict[float, float] = dict.fromkeys(_CONFIDENCE_BANDS, 0.0)
        self._recipe = folder.settings.recipe
        self.reasons: Counter[tuple[str, str, str]] = Counter()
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

    def confidences(self) -> list[list[str]]:
        """For each band of confidence, its eyes and how many of them are likely to be wrong."""
        return [
            [f"{low:g} to {high:g}", f"{count:,}", f"{count / self.bands.total():.1%}", f"{wrong:,.1f}"]
            for high, (low, wrong) in zip((1, *_CONFIDENCE_BANDS), self.expected_wrong.items(), strict=False)
            if (count := self.bands[low])
        ]

    def _scan(self, folder: ResultsFolder) -> Iterator[tuple[float, Row]]:
        for row in folder.ledger.rows():
            if row["status"] == table.OK:
                self._measure(row)
                yield float(row["confidence"]), row
            else:
                self._note_failure(row)

    def _measure(self, row: Row) -> None:
        if row["recipe"] == self._recipe:  # in rows of other versions, the confidence may be no chance
            confidence = float(row["confidence"])
            band = next((low for low in _CONFIDENCE_BANDS if confidence >= low), 0.0)
            self.bands[band] += 1
            self.expected_wrong[band] += 1 - confidence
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
        self.reasons[row["status"], row["reason_code"], kind] += 1
        rows, most = (
            (self.errors, _ERRORS)
            if row["status"] == table.ERROR
            else (self._refused.setdefault(kind, []), _PICTURES)
        )
        if len(rows) < most:
            rows.append(row)


def write_report(folder: ResultsFolder, segmenter: Segmenter | None) -> None:
    """Write report.html.

    Args:
        folder: The open results folder.
        segmenter: The folder's method and model. A few images are segmented again for their
            pictures, so that the run need not keep any. With None, the stored results are drawn.
    """
    counts, survey = folder.ledger.counts(), _Survey(folder)
    total = sum(counts[status] for status in _STATUS_TITLES)
    shares = {status: counts[status] / max(total, 1) for status in _STATUS_TITLES}
    limits = parse_limits(folder.settings.limits) if folder.settings.limits else {}
    refused = [_figure(folder, row, row["reason"], None) for row in survey.refused()]
    doubtful = [_figure(folder, row, _doubts(row), segmenter) for row in survey.least_confident]
    stored = any(not _is_repeatable(folder, row, segmenter) for row in survey.least_confident)
    legend = f"{LEGEND} {_STORED_LEGEND * stored}"
    reasons = [[*reason, f"{count:,}"] for reason, count in survey.reasons.most_common(_REASONS)]
    errors = [[row["image"], row["reason"]] for row in survey.errors]
    charts = [
        draw_histogram(name, histogram, limits.get(measure), survey.quality_failures[measure])
        for name, histogram in survey.histograms.items()
        if histogram.count and (measure := name.removeprefix("quality_"))
    ]
    sections = [
        _section("Why images have no result", "", _table(["Status", "Code", "Reason", "Images"], reasons)),
        _section(
            "Confidence",
            "The chance that both borders are right, over the rows of this version and model.",
            _table(["Confidence", "Eyes", "Share", "Expected to be wrong"], survey.confidences()),
        ),
        _section("Refused", f"{len(refused)} of {counts[table.NO_IRIS]:,}", _grid(refused)),
        _section("Least confident", f"{len(doubtful)} of {counts[table.OK]:,}. {legend}", _grid(doubtful)),
        _section("Distributions", "Over the segmented images. Radii are in pixels.", _grid(charts)),
        _section("Errors", f"{len(errors)} of {counts[table.ERROR]:,}", _table(["Image", "Reason"], errors)),
    ]
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=escape(table.readable(os.path.basename(folder.path))),
        made_with=escape(
            ", ".join(
                f"{key} {value}"
                for key, value in folder.settings.made_with.items()
                if value and key != "parameters"
            )
        ),
        format_version=layout.FORMAT_VERSION,
        counts=f"<li><b>{total:,}</b> {'rows' if folder.settings.all_eyes else 'images'}</li>"
        + "".join(
            f'<li class="{status}"><b>{counts[status]:,}</b> {title} ({shares[status]:.1%})</li>'
            for status, title in _STATUS_TITLES.items()
        ),
        sections="\n".join(sections),
    )
    folder.replace(layout.REPORT, [page.encode()])
    with folder.ledger.db:
        folder.ledger.set_note(REPORT_IS_STALE, False)


def _doubts(row: Row) -> str:
    failures = [
        name.replace("_", " ") for name in row["quality_failures"].split() if name != table.NOT_MEASURED
    ]
    eye = f"eye {row['eye']}, " if row["eye"] else ""
    return f"{eye}confidence {float(row['confidence']):.3f}" + (
        f"; out of range: {', '.join(failures)}" if failures else ""
    )


def _is_repeatable(folder: ResultsFolder, row: Row, segmenter: Segmenter | None) -> bool:
    return segmenter is not None and row["recipe"] == folder.settings.recipe


def _thumbnail(folder: ResultsFolder, row: Row, data: bytes, segmenter: Segmenter | None) -> Image.Image:
    pixels = as_colour(data)
    if row["status"] != table.OK:
        return draw_thumbnail(pixels, None, _THUMBNAIL)
    if segmenter and _is_repeatable(folder, row, segmenter):
        segs, _ = find_eyes(as_grey(data), *segmenter, all_eyes=bool(row["eye"]))
        return draw_thumbnail(pixels, segs[int(row["eye"] or 1) - 1], _THUMBNAIL)
    ellipses = tuple(
        Ellipse(*(float(row[f"{name}_{part}"]) for part in table.ELLIPSE_PARTS)) for name in ("pupil", "iris")
    )
    mask = np.greater(as_grey(f"{folder.path}/{row['mask']}"), 127)
    return draw_thumbnail(pixels, None, _THUMBNAIL, true_ellipses=ellipses, true_mask=mask)


def _figure(folder: ResultsFolder, row: Row, note: str, segmenter: Segmenter | None) -> str:
    caption = f"<figcaption><bdi>{escape(row['image'])}</bdi><br><small>{escape(note)}</small></figcaption>"
    picture = None
    with suppress(ImageError, IrisNotFoundError):
        if zlib.crc32(data := read_bytes(row["path"])) == row["checksum"]:
            picture = _thumbnail(folder, row, data, segmenter)
    if picture is None:
        return f"<figure><p>The image has changed or cannot be read.</p>{caption}</figure>"
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=_JPEG_QUALITY, subsampling=0)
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
