"""Runs the locator: over a whole frame for large irises, and over finer tiles for small ones."""

import math
from typing import NamedTuple

from irisfast._core.network import Network, find_candidates
from irisfast.arrays import Bytes
from irisfast.models.network import CELL, FRAME_MULTIPLE, FRAME_SHAPE
from irisfast.shapes import Ellipse, Window

# The smallest iris that is sought has this radius in pixels, and this share of the longer side.
LEAST_RADIUS, LEAST_SHARE = 8, 1 / 200
# Radii in the locator's own pixels: the least that it finds, those that it places poorly, and a good size.
_LEAST_SEEN, _SMALL, _WELL_SEEN = 2.5, 6, 12
_TOO_SMALL = 0.7  # of the least radius, which leaves room for error
_EYE_REACH = 2  # in iris radii
_LONGEST_FRAME = 512
_CLOSER_SHAPE = 48, 64
MOST_PLACES = 64  # of one pass of the locator
# Log odds. A search of many places must ask more of each than a close-up's one place needs.
_FAINT_ODDS, LIKELY_ODDS = -2.2, -1


class Place(NamedTuple):
    """Where an iris may be."""

    circle: Ellipse
    odds: float  # log odds


def frame_step(shape: tuple[int, ...]) -> float:
    """The input's pixels to one of the locator's, when it sees the whole frame."""
    return max(math.sqrt(math.prod(shape) / math.prod(FRAME_SHAPE)), max(shape) / _LONGEST_FRAME)


def locate(locator: Network, grey: Bytes, count: int, least: float = -math.inf) -> list[Place]:
    """The likeliest irises in the whole frame, the best first, with log odds from `least`."""
    return _scan_frame(locator, grey, frame_step(grey.shape), count, least)


def locate_small(locator: Network, grey: Bytes) -> list[Place]:
    """Rough places of the irises that are too small for `locate`, the best first."""
    longer = max(grey.shape)
    step = max(max(LEAST_RADIUS, LEAST_SHARE * longer) / _LEAST_SEEN, longer / _LONGEST_FRAME)
    if step > 0.8 * frame_step(grey.shape):
        return []
    return _scan_frame(locator, grey, step, MOST_PLACES, _FAINT_ODDS)


def locate_at_every_size(locator: Network, grey: Bytes, found: list[Place]) -> list[Place]:
    """What `locate` has `found`, and the small irises. Likely large ones are first, unlikely ones last."""
    large = [place for place in found if not is_small(place, grey.shape)]
    fine = locate_small(locator, grey)
    fine += [place for place in found if place not in large and not _is_among(place, fine)]
    small = []
    for rough in fine:
        if is_small(rough, grey.shape):
            close = _look_closer(locator, grey, rough.circle)
            # The first sight knows the surroundings, and the second the eye itself.
            odds = (rough.odds + close.odds) / 2
            if min(odds, close.odds) >= LIKELY_ODDS and close.circle.rx >= _TOO_SMALL * LEAST_RADIUS:
                small.append(Place(close.circle, odds))
        elif rough.odds >= LIKELY_ODDS:
            small.append(rough)
    likely = [place for place in large if place.odds >= LIKELY_ODDS]
    return likely + sorted(small, key=lambda place: -place.odds) + large[len(likely) :]


def _is_among(place: Place, others: list[Place]) -> bool:
    return any(same_eye(place.circle, other.circle) for other in others)


def is_small(place: Place, shape: tuple[int, ...]) -> bool:
    """Whether the whole frame shows an iris of this size too coarsely to place it, or to be sure of all."""
    return place.circle.rx < _SMALL * frame_step(shape)


def same_eye(one: Ellipse, other: Ellipse) -> bool:
    """Whether two irises are too close to be in different eyes."""
    return math.hypot(one.x - other.x, one.y - other.y) < _EYE_REACH * max(one.rx, one.ry, other.rx, other.ry)


def _look_closer(locator: Network, grey: Bytes, rough: Ellipse) -> Place:
    """The place again, from a small window where the iris has the size that the locator sees best."""
    return _scan(locator, grey, (rough.x, rough.y), rough.rx / _WELL_SEEN, _CLOSER_SHAPE, 1, -math.inf)[0]


def _scan_frame(locator: Network, grey: Bytes, step: float, count: int, least: float) -> list[Place]:
    # A side may lose a quarter of a cell at each end, rather than gain two cells of nothing.
    rows, columns = (
        FRAME_MULTIPLE * max(1, math.ceil(side / step / FRAME_MULTIPLE - 0.25)) for side in grey.shape
    )
    middle = (grey.shape[1] - 1) / 2, (len(grey) - 1) / 2
    return _scan(locator, grey, middle, step, (rows, columns), count, least)


def _scan(
    locator: Network,
    grey: Bytes,
    middle: tuple[float, float],
    step: float,
    shape: tuple[int, int],
    count: int,
    least: float,
) -> list[Place]:
    (cells,) = locator(grey, Window.around(*middle, step, shape), shape)
    window = Window.around(*middle, CELL * step, (shape[0] // CELL, shape[1] // CELL))
    return [
        Place(window.ellipse_to_input(Ellipse(x, y, radius, radius)), odds)
        for x, y, radius, odds in find_candidates(cells, count, least)
    ]
