"""Model-labelled truth, for what the people who labelled a set left out."""

from dataclasses import replace

import numpy as np

from irisfast import kernels
from irisfast._core.labels import EYELASH, PUPIL, SPECULAR
from irisfast._core.network import LIMBUS_MAP, OPENING_MAP, VISIBLE_MAP, Network
from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.methods.neural import Neural
from irisfast.models import Model
from irisfast.models.network import CROP, CROP_REACH, OPEN, StoredLayer
from irisfast.shapes import Window
from irisfast.stages.networks import Segmenter, Sighting, look
from irisfast.training.neural.examples import (
    TILE,
    TILE_RADIUS,
    Example,
    Truth,
    circle,
    ellipse_depth,
    make_example,
)

_HALF_TILE = TILE // 2, TILE // 2
_MIDDLE = (TILE - 1) / 2
_IRIS_IN_PIXELS = circle(_MIDDLE, _MIDDLE, TILE_RADIUS)
_UNITS_TO_HALF_TILE = Window((TILE / 2 - 1) / 2, (TILE / 2 - 1) / 2, TILE / 4)
_STEEPEST_LID = 0.3
_SURE_ODDS = 3
_SAME_MASK = 0.7  # IoU
_LIMBUS_TRUST = 0.6
_SAME_BORDER = 0.07  # in iris radii


def lacks_mask(example: Example) -> bool:
    return example.verdict == OPEN and example.limbus is not None and not example.has_mask


def with_model_labels(examples: list[Example], layers: list[StoredLayer]) -> list[Example]:
    """Adds a mask where there is only a limbus, ellipses where there is only a mask, and lids."""
    segmenter, labelled = Segmenter(Network(layers), CROP, CROP_REACH), []
    for example in examples:
        seen = look(segmenter, example.fine[0], _IRIS_IN_PIXELS)
        completed = _with_mask(example, seen) if lacks_mask(example) else _with_borders(example, seen)
        labelled.append(_with_lids(completed, seen))
    return labelled


def _with_borders(example: Example, seen: Sighting) -> Example:
    """Untaught, the hidden limbus stays vague on such a camera, and right results get a low confidence."""
    found, true = _on_half_tile(seen, VISIBLE_MAP) > 127, example.openings[0] > 127
    if example.limbus or not seen.outlines or (found & true).sum() <= _SAME_MASK * (found | true).sum():
        return example
    to_units = Window(_MIDDLE, _MIDDLE, TILE / 2).inverse().ellipse_to_input
    pupil, limbus = map(to_units, (seen.outlines.pupil, seen.outlines.iris))
    return replace(example, pupil=example.pupil or pupil, limbus=limbus, limbus_trust=_LIMBUS_TRUST)


def _on_half_tile(seen: Sighting, index: int) -> Bytes:
    """One map, as probabilities from 0 to 255."""
    chances = np.rint(127.5 * (1 + np.tanh(seen.maps[index] / 2))).astype(np.uint8)
    middle = (len(chances) - 1) / 2
    return kernels.resample(
        chances, Window.around(middle, middle, 2 / seen.window.step, _HALF_TILE), _HALF_TILE
    )


def _with_lids(example: Example, seen: Sighting) -> Example:
    """These are only slid over the iris. They are no target."""
    if example.lids is not None or not seen.outlines or seen.open_odds < _SURE_ODDS:
        return example
    lids = seen.outlines.eyelids.upper, seen.outlines.eyelids.lower
    if max(abs(lid(_MIDDLE + 0.5) - lid(_MIDDLE - 0.5)) for lid in lids) > _STEEPEST_LID:
        return example
    return replace(example, lids=np.array([lid(np.arange(float(TILE))) for lid in lids]))


def _with_mask(example: Example, seen: Sighting) -> Example:
    assert example.limbus is not None
    limbus, visible, opening = (
        _on_half_tile(seen, index) for index in (LIMBUS_MAP, VISIBLE_MAP, OPENING_MAP)
    )
    # Where the model has the limbus wrong, its other maps are no guide either.
    inside = ellipse_depth(_UNITS_TO_HALF_TILE.ellipse_to_input(example.limbus), _HALF_TILE) > 0
    trusted = np.where((limbus > 127) == inside, 255, 0).astype(np.uint8)
    openings = example.openings.copy()
    openings[:2] = visible, trusted
    if example.lids is None:
        openings[2:] = opening, np.minimum(trusted, limbus)
    return replace(example, openings=openings)


def model_labelled_example(grey: Bytes, model: Model) -> Example | None:
    """For a picture with no truth at all. None unless its mirror image gives the same borders."""
    try:
        seg, mirrored = (
            Neural().segment(np.ascontiguousarray(each), model) for each in (grey, grey[:, ::-1])
        )
    except IrisNotFoundError:
        return None
    for one, other in ((seg.pupil, mirrored.pupil), (seg.iris, mirrored.iris)):
        if one.distance(replace(other, x=grey.shape[1] - 1 - other.x)) > _SAME_BORDER * seg.iris.radius:
            return None
    visible, iris = seg.labels > 0, seg.iris
    truth = Truth(
        seg.pupil,
        iris,
        visible,
        lashes=seg.labels == EYELASH,
        glints=seg.labels == SPECULAR,
        cover_known=visible & (seg.labels != PUPIL),
    )
    return make_example(grey, circle(iris.x, iris.y, max(iris.rx, iris.ry)), truth)
