"""The default method: one small network finds the eye, and a second one maps it."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

from irisfast._core.network import Network, find_candidates, fit_outlines, paint_maps
from irisfast.arrays import Bytes, Floats
from irisfast.errors import ArgumentError, IrisNotFoundError, ModelError
from irisfast.methods.base import Method
from irisfast.model_file import Model
from irisfast.network import CELL, CLOSED, CROP, CROP_REACH, FRAME_SHAPE, NO_EYE, OPEN, read_layers
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse, Eyelids, Window

_RAYS = 48
_FRAME_MULTIPLE, _LONGEST_FRAME = 2 * CELL, 512
_NO_EYE, _CLOSED = "no eye in the picture", "the eye is closed"


@dataclass(frozen=True)
class Neural(Method):
    name: ClassVar[str] = "neural"
    trained: ClassVar[bool] = True

    min_presence: float = 0.5
    """A picture is refused unless an open eye is at least this probable."""
    candidates: int = 2
    """How many of the locator's places may be tried."""
    min_candidate_score: float = 0.05
    """Places that the locator scores lower, from 0 to 1, are not tried."""
    max_slip: float = 0.15
    """If the iris turns out to be further than this from where the locator put it, in radii, it is mapped again."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        assert model is not None
        locator, segmenter = networks(model)
        reason = _NO_EYE
        for place, score in locate(locator, grey, self.candidates):
            if score < self.min_candidate_score:
                break
            view = look(segmenter, grey, place)
            if (
                view.outlines
                and view.verdict[NO_EYE] < 0.98
                and _slip(place, view.outlines[1]) > self.max_slip
            ):
                view = look(segmenter, grey, view.outlines[1])
            if view.outlines and view.verdict[OPEN] >= self.min_presence:
                pupil, iris, eyelids = view.outlines
                labels, overlap = paint_maps(view.maps, view.window, pupil, iris, (len(grey), grey.shape[1]))
                return Segmentation(pupil, iris, eyelids, labels, overlap * view.verdict[OPEN])
            if view.verdict[CLOSED] > view.verdict[NO_EYE]:
                reason = _CLOSED
        raise IrisNotFoundError(reason)


@dataclass(frozen=True)
class View:
    """What the segmenter makes of one place."""

    verdict: list[float]  # the probabilities of OPEN, CLOSED and NO_EYE
    maps: Floats
    window: Window  # of the maps' cells
    outlines: tuple[Ellipse, Ellipse, Eyelids] | None  # pupil, limbus and lids, in the input's pixels


@lru_cache(maxsize=8)
def networks(model: Model) -> tuple[Network, Network]:
    """The locator and the segmenter, ready to run."""
    try:
        locator, segmenter = (Network(read_layers(model, name)) for name in ("locator", "segmenter"))
        (cells,) = locator.output_shapes((2 * _FRAME_MULTIPLE, 3 * _FRAME_MULTIPLE))
        _, maps = segmenter.output_shapes((CROP, CROP))
        if cells[1:] != (4, 6) or maps[1:] != (CROP // 2, CROP // 2):
            raise ArgumentError("the networks' outputs have the wrong size")
    except ModelError:
        raise
    except ValueError as error:
        raise model.damaged(error) from error
    return locator, segmenter


def locate(locator: Network, grey: Bytes, count: int) -> list[tuple[Ellipse, float]]:
    """The likeliest irises, as circles with their scores."""
    height, width = grey.shape
    step = max(math.sqrt(height * width / math.prod(FRAME_SHAPE)), max(height, width) / _LONGEST_FRAME)
    # A side may lose a quarter of a cell at each end, rather than gain two cells of nothing.
    rows, columns = (math.ceil(side / step / _FRAME_MULTIPLE - 0.25) * _FRAME_MULTIPLE for side in grey.shape)
    shape = max(rows, _FRAME_MULTIPLE), max(columns, _FRAME_MULTIPLE)
    middle = (width - 1) / 2, (height - 1) / 2
    (cells,) = locator(grey, Window.around(*middle, step, shape), shape)
    window = Window.around(*middle, CELL * step, (shape[0] // CELL, shape[1] // CELL))
    return [
        (window.ellipse_to_input(Ellipse(x, y, radius, radius)), (1 + math.tanh(score / 2)) / 2)
        for x, y, radius, score in find_candidates(cells, count)
    ]


def look(segmenter: Network, grey: Bytes, place: Ellipse) -> View:
    step = 2 * CROP_REACH * max(place.rx, place.ry, 1) / CROP
    votes, maps = segmenter(grey, Window.around(place.x, place.y, step, (CROP, CROP)), (CROP, CROP))
    means = [sum(plane) / len(plane) for plane in votes[:3].reshape(3, -1).tolist()]
    odds = [math.exp(mean - max(means)) for mean in means]
    window = Window.around(place.x, place.y, 2 * step, (CROP // 2, CROP // 2))
    if outlines := fit_outlines(maps, _RAYS):
        pupil, iris, lids = outlines
        lids = Eyelids(window.lid_to_input(lids.upper), window.lid_to_input(lids.lower))
        outlines = window.ellipse_to_input(pupil), window.ellipse_to_input(iris), lids
    return View([each / sum(odds) for each in odds], maps, window, outlines)


def _slip(place: Ellipse, iris: Ellipse) -> float:
    radius = max(iris.rx, iris.ry)
    return max(math.hypot(iris.x - place.x, iris.y - place.y), abs(radius - place.rx)) / radius
