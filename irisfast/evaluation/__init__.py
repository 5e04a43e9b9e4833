"""Measures a method on labelled sets. docs/evaluation.md defines the measures."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from irisfast.api import MethodLike, ModelLike, resolve
from irisfast.arrays import Bytes
from irisfast.datasets import MaskKind, Sample, read_samples
from irisfast.errors import IrisNotFoundError
from irisfast.evaluation.scoring import ImageScore, SetScore, Spread, score_image, score_set
from irisfast.image import as_grey
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation

if TYPE_CHECKING:
    from PIL import Image

FORMAT_VERSION = 1


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` measured. It prints as a table."""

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
        """A set's worst images. Refusals come last, and leave half the places to wrong answers."""
        scores = self._by_set[set_name]
        answered = sorted((s for s in scores if s.refusal is None), key=_badness, reverse=True)
        refused = [s for s in scores if s.refusal is not None][: max(count // 2, count - len(answered))]
        return answered[: count - len(refused)] + refused

    def sheet(self, per_set: int = 12) -> "Image.Image":
        """One picture of each set's worst overlays, with the truth in white."""
        from irisfast.evaluation.contact_sheet import draw_sheet, draw_tile

        def tile(score: ImageScore) -> "Image.Image":
            grey = as_grey(score.sample.image)
            result = _segment(self.method, self.model, grey)
            return draw_tile(score, grey, None if isinstance(result, str) else result)

        return draw_sheet({name: [*map(tile, self.worst(name, per_set))] for name in self._by_set})

    def __repr__(self) -> str:
        shares = [
            [self.method.name, "images", "found", "IoU", "label error", "silent", "correct", "close", "ms"]
        ]
        pixels = [["error in pixels", "centre x", "centre y", "radius x", "radius y", "total"]]
        for name, s in self.sets.items():
            figures = (s.found, s.iou, s.label_error, s.silent, s.correct, s.close, s.milliseconds)
            shares.append(
                [name, str(s.images), *("-" if value is None else f"{value:.2f}" for value in figures)]
            )
            for boundary, spreads in (("limbus", s.iris), ("pupil", s.pupil)):
                if spreads:
                    pixels.append([f"{name} {boundary}", *map(_with_deviation, spreads.values())])
        return "\n\n".join(_aligned(table) for table in (shares, pixels) if len(table) > 1)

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

    `data` is a set or a folder of sets, read with `split` and `mask_kind` as `datasets.read_samples`
    does, or else samples already read. `method` and `model` are as for `segment`.
    """
    chosen, weights = resolve(method, model)
    if isinstance(data, str | os.PathLike):
        data = read_samples(data, split=split, mask_kind=mask_kind)
    scores = []
    for sample in data:
        grey = as_grey(sample.image)
        start = time.perf_counter()
        result = _segment(chosen, weights, grey)
        scores.append(score_image(sample, grey.shape, result, 1e3 * (time.perf_counter() - start)))
    return Evaluation(chosen, weights, tuple(scores))


def _segment(method: Method, model: Model | None, grey: Bytes) -> Segmentation | str:
    try:
        return method.segment(grey, model)
    except IrisNotFoundError as error:
        return str(error)


def _badness(score: ImageScore) -> float:
    """By the best truth that the image has, or by the method's own doubt where it has none."""
    if score.iou is not None:
        return 1 - score.iou / 100
    if score.boundary_error is not None:
        return score.boundary_error
    if score.pupil and score.sample.pupil:
        return score.pupil.total / score.sample.pupil.radius
    return 1 - (score.confidence or 0)


def _with_deviation(spread: Spread) -> str:
    return f"{spread.mean:.2f} ({spread.deviation:.2f})"


def _aligned(table: list[list[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join("  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in table)
