"""Runs the neural method's two networks, and reads their outputs in the input's pixels."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from irisfast._core.network import Network, find_candidates, fit_outlines
from irisfast.arrays import Bytes, Floats
from irisfast.models import Model
from irisfast.models.network import CELL, CLOSED, FRAME_SHAPE, NO_EYE, OPEN, read_crop, read_layers
from irisfast.shapes import Ellipse, Eyelids, Window

RAYS = 48
_FRAME_MULTIPLE, _LONGEST_FRAME = 2 * CELL, 512


class Segmenter(NamedTuple):
    network: Network
    side: int  # of its crop
    reach: float  # of its crop, in iris radii


class Place(NamedTuple):
    """Where an iris may be."""

    circle: Ellipse
    odds: float  # log odds


class Outlines(NamedTuple):
    pupil: Ellipse
    iris: Ellipse
    eyelids: Eyelids


@dataclass(frozen=True, eq=False)
class Sighting:
    """What the segmenter makes of one place. Odds are log odds."""

    open_odds: float
    closed_odds: float
    maps: Floats
    window: Window  # of the maps' cells
    outlines: Outlines | None  # None unless they could be a pupil within an iris
    slip: float  # from the place to the iris, in its radii


@lru_cache(maxsize=8)
def networks(model: Model) -> tuple[Network, Segmenter]:
    """The locator and the segmenter, ready to run."""
    layers = read_layers(model, "locator"), read_layers(model, "segmenter")
    side, reach = read_crop(model)
    try:
        locator, segmenter = map(Network, layers)
        ((_, *cells),) = locator.output_shapes((_FRAME_MULTIPLE, _FRAME_MULTIPLE))
        _, (_, *maps) = segmenter.output_shapes((side, side))
    except ValueError as error:
        raise model.damaged(error) from error
    if cells != [_FRAME_MULTIPLE // CELL] * 2 or maps != [side // 2] * 2:
        raise model.damaged("the networks' outputs have the wrong size")
    return locator, Segmenter(segmenter, side, reach)


def locate(locator: Network, grey: Bytes, count: int) -> list[Place]:
    """The likeliest irises, the best first."""
    height, width = grey.shape
    step = max(math.sqrt(height * width / math.prod(FRAME_SHAPE)), max(height, width) / _LONGEST_FRAME)
    # A side may lose a quarter of a cell at each end, rather than gain two cells of nothing.
    rows, columns = (
        _FRAME_MULTIPLE * max(1, math.ceil(side / step / _FRAME_MULTIPLE - 0.25)) for side in grey.shape
    )
    middle = (width - 1) / 2, (height - 1) / 2
    (cells,) = locator(grey, Window.around(*middle, step, (rows, columns)), (rows, columns))
    window = Window.around(*middle, CELL * step, (rows // CELL, columns // CELL))
    return [
        Place(window.ellipse_to_input(Ellipse(x, y, radius, radius)), odds)
        for x, y, radius, odds in find_candidates(cells, count)
    ]


def look(segmenter: Segmenter, grey: Bytes, place: Ellipse) -> Sighting:
    radius = max(place.rx, place.ry, 1)
    network, side, reach = segmenter
    step = 2 * reach * radius / side
    votes, maps = network(grey, Window.around(place.x, place.y, step, (side, side)), (side, side))
    verdict = [sum(plane) / len(plane) for plane in votes.reshape(len(votes), -1)[: NO_EYE + 1].tolist()]
    window = Window.around(place.x, place.y, 2 * step, (side // 2, side // 2))
    outlines, slip = None, math.inf
    if fitted := fit_outlines(maps, RAYS):
        pupil, iris = map(window.ellipse_to_input, fitted[:2])
        outlines = Outlines(pupil, iris, window.eyelids_to_input(fitted[2]))
        found = max(iris.rx, iris.ry)
        slip = max(math.hypot(iris.x - place.x, iris.y - place.y), abs(found - radius)) / found
    open_odds = verdict[OPEN] - max(verdict[CLOSED], verdict[NO_EYE])
    return Sighting(open_odds, verdict[CLOSED] - verdict[NO_EYE], maps, window, outlines, slip)
