"""Measures a method on labelled sets. docs/evaluation.md defines the measures."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from irisfast.api import MethodLike, ModelLike, resolve
from irisfast.arrays import Bytes
from irisfast.datasets import MaskKind, Sample, read_samples
from irisfast.errors import DataError, IrisNotFoundError
from irisfast.evaluation.scoring import ImageScore, SetScore, Spread, score_image, score_set
from irisfast.image import as_colour, as_grey
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.recognition.codes import Template, encode
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse
from irisfast.stages.places import same_eye

if TYPE_CHECKING:
    from PIL import Image

FORMAT_VERSION = 1
# Each count comes before the figures that it stands behind.
_COLUMNS = {
    "images": "images",
    "found": "found",
    "ms": "milliseconds",
    "masks": "masks",
    "IoU": "iou",
    "label error": "label_error",
    "silent": "silent",
    "outlines": "outlines",
    "correct": "correct",
    "close": "close",
}
_MATCHING_COLUMNS = {
    "mates": "mates",
    "strangers": "strangers",
    "EER": "eer",
    "FNMR": "fnmr",
    "missed": "missed",
    "false matches": "false_matches",
}


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` measured. It prints as a table.

    Attributes:
        method: The method that was measured, with its parameters.
        model: Its weights, or None if it has none.
        images: The measures of each image.
    """

    method: Method
    model: Model | None
    images: tuple[ImageScore, ...] = field(repr=False)

    @cached_property
    def sets(self) -> dict[str, SetScore]:
        """The measures of each set, by name."""
        return {name: score_set(scores) for name, scores in self._by_set.items()}

    def to_dict(self) -> dict[str, Any]:
        """The measures as plain values, ready for `json.dump`."""
        return {
            "format_version": FORMAT_VERSION,
            "method": self.method.name,
            "model": self.model.digest if self.model else None,
            "sets": {name: asdict(score) for name, score in self.sets.items()},
        }

    def worst(self, set_name: str, count: int) -> list[ImageScore]:
        """List a set's worst images.

        Args:
            set_name: A key of `sets`.
            count: The most to list.

        Returns:
            The worst first. Refusals come last, and leave half the places to wrong answers.
        """
        scores = self._by_set[set_name]
        answered = sorted((s for s in scores if s.refusal is None), key=_badness, reverse=True)
        refused = [s for s in scores if s.refusal is not None][: max(count // 2, count - len(answered))]
        return answered[: count - len(refused)] + refused

    def sheet(self, per_set: int = 12) -> "Image.Image":
        """Draw each set's worst overlays, with the truth in white.

        Args:
            per_set: The most overlays for each set.

        Returns:
            One RGB picture.
        """
        from irisfast.evaluation.contact_sheet import draw_sheet, draw_tile

        faces = _faces(score.sample for score in self.images)

        def tile(score: ImageScore) -> "Image.Image":
            pixels = as_colour(score.sample.image)
            wanted = score.sample.iris if score.sample.image in faces else None
            result = _segment(self.method, self.model, as_grey(pixels), wanted)
            return draw_tile(score, pixels, None if isinstance(result, str) else result)

        return draw_sheet({name: [*map(tile, self.worst(name, per_set))] for name in self._by_set})

    def det_curve(self) -> "Image.Image":
        """Draw the mates that are missed against the false matches, for each set with identities.

        Returns:
            One RGB picture.

        Raises:
            DataError: No set has two images of one eye and an image of another.
        """
        from irisfast.evaluation.det_curve import draw_det

        if not (rates := {name: score.matching for name, score in self.sets.items() if score.matching}):
            raise DataError(
                "a DET curve needs an `eye` column, with two images of one eye and one of another"
            )
        return draw_det(rates)

    def __repr__(self) -> str:
        shares = [[self.method.name, *_COLUMNS]]
        pixels = [["error in pixels", "images", "centre x", "centre y", "radius x", "radius y", "total"]]
        matching = [["matching", *_MATCHING_COLUMNS]]
        for name, score in self.sets.items():
            if rates := score.matching:
                matching.append([name, *(_cell(getattr(rates, each)) for each in _MATCHING_COLUMNS.values())])
            shares.append([name, *(_cell(getattr(score, measure)) for measure in _COLUMNS.values())])
            for boundary, spreads in (("limbus", score.iris), ("pupil", score.pupil)):
                if spreads:
                    errors = map(_with_deviation, spreads.values())
                    pixels.append([f"{name} {boundary}", str(spreads["total"].images), *errors])
        return "\n\n".join(_aligned(table) for table in (shares, pixels, matching) if len(table) > 1)

    @cached_property
    def _by_set(self) -> dict[str, list[ImageScore]]:
        groups = defaultdict(list)
        for score in self.images:
            groups[score.sample.set_name].append(score)
        return dict(groups)


def evaluate(
    data: str | os.PathLike[str] | Iterable[Sample],
    method: MethodLike = None,
    model: ModelLike = None,
    *,
    split: str | None = "val",
    mask_kind: MaskKind = "usable",
) -> Evaluation:
    """Segment labelled images on the calling thread, and compare the results with their truth.

    Images that say which eye they show are also encoded, and matched with each other. Where
    an image has a row for each of several irises, each is compared with the eye that is found there.

    Args:
        data: A set or a folder of sets, or else samples from `datasets.read_samples`.
        method: As for `segment`.
        model: As for `segment`.
        split: The split to measure, or None for all. A set that has no splits is measured whole.
        mask_kind: What white means in masks whose set does not say.

    Returns:
        The measures of each image and each set.

    Raises:
        DataError: A set or a mask cannot be read.
        ImageError: An image cannot be read.
    """
    chosen, weights = resolve(method, model)
    if isinstance(data, str | os.PathLike):
        data = read_samples(data, split=split, mask_kind=mask_kind)
    samples, scores = list(data), []
    faces = _faces(samples)
    for sample in samples:
        grey = as_grey(sample.image)
        start = time.perf_counter()
        result = _segment(chosen, weights, grey, sample.iris if sample.image in faces else None)
        milliseconds = 1e3 * (time.perf_counter() - start)
        template = _encode(grey, result) if sample.eye else None
        scores.append(score_image(sample, grey.shape, result, milliseconds, template))
    return Evaluation(chosen, weights, tuple(scores))


def _faces(samples: Iterable[Sample]) -> set[Path]:
    """The images in which several irises are marked."""
    rows = Counter(image for image, iris in {(each.image, each.iris) for each in samples} if iris)
    return {image for image, count in rows.items() if count > 1}


def _segment(method: Method, model: Model | None, grey: Bytes, wanted: Ellipse | None) -> Segmentation | str:
    """The result, or why there is none. Of a picture's several eyes, it is the one at the `wanted` iris."""
    if wanted:
        there = (seg for seg in method.segment_all(grey, model) if same_eye(seg.iris, wanted))
        return next(there, "no eye was found at this iris")
    try:
        return method.segment(grey, model)
    except IrisNotFoundError as error:
        return str(error)


def _encode(grey: Bytes, result: Segmentation | str) -> Template | None:
    try:
        return None if isinstance(result, str) else encode(grey, result)
    except IrisNotFoundError:
        return None


def _badness(score: ImageScore) -> float:
    """By the best truth that the image has, or by the method's own doubt where it has none."""
    if score.iou is not None:
        return 1 - score.iou / 100
    if score.boundary_error is not None:
        return score.boundary_error
    if score.pupil and score.sample.pupil:
        return score.pupil.total / score.sample.pupil.radius
    return 1 - (score.confidence or 0)


def _cell(value: float | None) -> str:
    if value is None:
        return "-"
    return str(value) if isinstance(value, int) else f"{value:.2f}"


def _with_deviation(spread: Spread) -> str:
    return f"{spread.mean:.2f} ({spread.deviation:.2f})"


def _aligned(table: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in table)
