"""The measures of one result against its truth, and their summary over a set."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from irisfast._core.labels import PUPIL
from irisfast.arrays import Mask
from irisfast.datasets import MaskKind, Sample
from irisfast.evaluation.error_rates import ErrorRates, error_rates
from irisfast.recognition.codes import Template
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse

# Boundary errors, in limbus radii: as good as the truth itself, and what passes as right by eye.
_CORRECT, _CLOSE = 0.1, 0.2
_SILENT_IOU = 50


@dataclass(frozen=True)
class BoundaryError:
    """Absolute errors in pixels. `rx` and `ry` are of the half width and half height."""

    x: float
    y: float
    rx: float
    ry: float
    total: float
    """Distance between the centres, plus the difference between the equal-area radii."""


@dataclass(frozen=True)
class ImageScore:
    """One image's measures, each None where it lacks the truth. Shares are in percent."""

    sample: Sample
    milliseconds: float
    refusal: str | None
    confidence: float | None
    iou: float | None
    label_error: float | None
    pupil: BoundaryError | None
    iris: BoundaryError | None
    template: Template | None

    @property
    def boundary_error(self) -> float | None:
        """The larger of the two boundaries' errors, in true limbus radii; infinite if refused."""
        if self.sample.iris is None:
            return None
        errors = [error.total for error in (self.pupil, self.iris) if error]
        return max(errors, default=math.inf) / self.sample.iris.radius


@dataclass(frozen=True)
class Spread:
    """The mean and standard deviation of an error in pixels, and the number of images behind them."""

    mean: float
    deviation: float
    images: int


@dataclass(frozen=True)
class SetScore:
    """One set's measures. A refused image is a miss in every share, and absent from pixel errors.

    `found` and `milliseconds` are over all `images`; `iou`, `label_error` and `silent` over the `masks` that
    have a true mask; `correct` and `close` over the `outlines` that have a true limbus. `matching` is
    None for a set without identities.
    """

    images: int
    masks: int
    outlines: int
    found: float
    iou: float | None
    label_error: float | None
    silent: float | None
    correct: float | None
    close: float | None
    pupil: dict[str, Spread] | None
    iris: dict[str, Spread] | None
    milliseconds: float
    matching: ErrorRates | None


def score_image(
    sample: Sample,
    shape: tuple[int, ...],
    result: Segmentation | str,
    milliseconds: float,
    template: Template | None,
) -> ImageScore:
    """`result` is the segmentation of an image of `shape`, or the reason why it was refused."""
    seg, refusal = (None, result) if isinstance(result, str) else (result, None)
    iou = label_error = None
    if sample.mask_kind:
        truth = sample.read_mask(shape)
        mask = _comparable_mask(seg, sample.mask_kind) if seg else np.zeros_like(truth)
        union, differing = int(np.count_nonzero(mask | truth)), int(np.count_nonzero(mask ^ truth))
        iou = 100 * (1 - differing / union) if union else 100.0
        label_error = 100 * differing / truth.size
    return ImageScore(
        sample=sample,
        milliseconds=milliseconds,
        refusal=refusal,
        confidence=seg.confidence if seg else None,
        iou=iou,
        label_error=label_error,
        pupil=_boundary_error(seg.pupil, sample.pupil) if seg and sample.pupil else None,
        iris=_boundary_error(seg.iris, sample.iris) if seg and sample.iris else None,
        template=template,
    )


def score_set(scores: Sequence[ImageScore]) -> SetScore:
    """Sums up the scores of one set's images."""
    boundaries = [error for score in scores if (error := score.boundary_error) is not None]
    silent = [s.refusal is None and s.iou < _SILENT_IOU for s in scores if s.iou is not None]
    return SetScore(
        images=len(scores),
        masks=len(silent),
        outlines=len(boundaries),
        found=100 * sum(score.refusal is None for score in scores) / len(scores),
        iou=_mean(score.iou for score in scores),
        label_error=_mean(score.label_error for score in scores),
        silent=_mean(100 * wrong for wrong in silent),
        correct=_mean(100 * (error <= _CORRECT) for error in boundaries),
        close=_mean(100 * (error <= _CLOSE) for error in boundaries),
        pupil=_spreads([score.pupil for score in scores if score.pupil]),
        iris=_spreads([score.iris for score in scores if score.iris]),
        milliseconds=float(np.median([score.milliseconds for score in scores])),
        matching=error_rates([(score.sample, score.template) for score in scores]),
    )


def _comparable_mask(seg: Segmentation, kind: MaskKind) -> Mask:
    match kind:
        case "usable":
            return seg.mask
        case "visible":
            return seg.visible
        case "visible+pupil":
            return seg.visible | np.isin(seg.labels, PUPIL)
        case "pupil":
            x, y = np.arange(seg.shape[1]), np.arange(seg.shape[0])[:, None]
            return seg.pupil.level(x, y) <= 1


def _boundary_error(found: Ellipse, truth: Ellipse) -> BoundaryError:
    x, y = abs(found.x - truth.x), abs(found.y - truth.y)
    rx, ry = (abs(a - b) for a, b in zip(found.extents, truth.extents, strict=True))
    return BoundaryError(x, y, rx, ry, found.distance(truth))


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _spreads(errors: list[BoundaryError]) -> dict[str, Spread] | None:
    if not errors:
        return None
    columns = {name: [getattr(error, name) for error in errors] for name in vars(errors[0])}
    return {
        name: Spread(float(np.mean(values)), float(np.std(values)), len(values))
        for name, values in columns.items()
    }
