"""Loads the neural method's two networks, runs the segmenter, and reads its outputs in the input's pixels."""

import math
from functools import lru_cache
from typing import NamedTuple

from irisfast._core.network import LOG_RADIUS, MAPS, Network, fit_outlines
from irisfast.arrays import Bytes, Floats
from irisfast.models import Model, shipped_model
from irisfast.models.network import (
    CELL,
    CLOSED,
    FRAME_MULTIPLE,
    NO_EYE,
    OPEN,
    read_calibration,
    read_crop,
    read_layers,
)
from irisfast.shapes import Ellipse, Eyelids, Window
from irisfast.stages.confidence import SIGNS, probability, signs_of_doubt

RAYS = 48


class Segmenter(NamedTuple):
    network: Network
    side: int  # of its crop
    reach: float  # of its crop, in iris radii
    max_slip: float = 0  # how far off the iris its crop may be, in radii
    calibration: tuple[float, ...] | None = None  # the weights of the signs of doubt


class Outlines(NamedTuple):
    pupil: Ellipse
    iris: Ellipse
    eyelids: Eyelids


class Sighting(NamedTuple):
    """What the segmenter makes of one place. Odds are log odds."""

    open_odds: float
    closed_odds: float
    maps: Floats
    window: Window  # of the maps' cells
    outlines: Outlines | None  # None unless they could be a pupil within an iris
    slip: float  # from the place to the iris, in its radii
    signs: list[float]  # of doubt; empty without outlines
    confidence: float  # the probability that both borders are right


@lru_cache(maxsize=8)
def networks(model: Model) -> tuple[Network, Segmenter]:
    """The locator and the segmenter, ready to run."""
    layers = read_layers(model, "locator"), read_layers(model, "segmenter")
    side, reach, max_slip = read_crop(model)
    try:
        locator, segmenter = Network(layers[0], planes=LOG_RADIUS + 1), Network(layers[1], planes=MAPS)
        ((_, *cells),) = locator.output_shapes((FRAME_MULTIPLE, FRAME_MULTIPLE))
        _, (_, *maps) = segmenter.output_shapes((side, side))
    except ValueError as error:
        raise model.damaged(error) from error
    if cells != [FRAME_MULTIPLE // CELL] * 2 or maps != [side // 2] * 2:
        raise model.damaged("the networks' outputs have the wrong size")
    return locator, Segmenter(segmenter, side, reach, max_slip, read_calibration(model, SIGNS))


def look(segmenter: Segmenter, grey: Bytes, place: Ellipse) -> Sighting:
    radius = max(place.rx, place.ry, 1)
    network, side, reach, _, calibration = segmenter
    step = 2 * reach * radius / side
    votes, maps = network(grey, Window.around(place.x, place.y, step, (side, side)), (side, side))
    verdict = [sum(plane) / len(plane) for plane in votes.reshape(len(votes), -1)[: NO_EYE + 1].tolist()]
    window = Window.around(place.x, place.y, 2 * step, (side // 2, side // 2))
    open_odds = verdict[OPEN] - max(verdict[CLOSED], verdict[NO_EYE])
    outlines, slip, signs, confidence = None, math.inf, [], 0.0
    if fitted := fit_outlines(maps, window, RAYS):
        pupil, iris, eyelids, areas = fitted
        outlines = Outlines(pupil, iris, eyelids)
        found = max(iris.rx, iris.ry)
        slip = max(math.hypot(iris.x - place.x, iris.y - place.y), abs(found - radius)) / found
        signs = signs_of_doubt(areas, pupil, iris, open_odds, slip)
        confidence = probability(calibration or _borrowed_calibration(), signs)
    return Sighting(
        open_odds, verdict[CLOSED] - verdict[NO_EYE], maps, window, outlines, slip, signs, confidence
    )


def _borrowed_calibration() -> tuple[float, ...]:
    """The default model's, for a model that has none of its own."""
    calibration = networks(shipped_model("neural"))[1].calibration
    assert calibration is not None
    return calibration
