"""Model-labelled masks, for the examples that have a limbus and no mask."""

from dataclasses import replace

import numpy as np

from irisfast import kernels
from irisfast._core.network import Network
from irisfast.network import CROP, CROP_REACH, LIMBUS_MAP, OPEN, OPENING_MAP, VISIBLE_MAP, StoredLayer
from irisfast.shapes import Window
from irisfast.training.neural.corpus import Mixture
from irisfast.training.neural.examples import TILE, TILE_RADIUS, Example

_STEP = 2 * CROP_REACH * TILE_RADIUS / CROP  # tile pixels to a crop pixel
_CROP_SHAPE, _HALF_TILE = (CROP, CROP), (TILE // 2, TILE // 2)
_CROP_ON_TILE = Window.around((TILE - 1) / 2, (TILE - 1) / 2, _STEP, _CROP_SHAPE)
_TILE_ON_MAPS = Window.around((CROP - 2) / 4, (CROP - 2) / 4, 1 / _STEP, _HALF_TILE)


def any_lack_masks(crops: Mixture) -> bool:
    return any(_lacks_mask(each) for _, examples in crops.groups for each in examples)


def with_model_labels(crops: Mixture, segmenter: list[StoredLayer]) -> Mixture:
    network = Network(segmenter)
    return Mixture(
        [
            (share, [_labelled(each, network) if _lacks_mask(each) else each for each in examples])
            for share, examples in crops.groups
        ]
    )


def _lacks_mask(example: Example) -> bool:
    return example.verdict == OPEN and example.known[1] and not example.openings[1].any()


def _labelled(example: Example, network: Network) -> Example:
    _, odds = network(example.fine[0], _CROP_ON_TILE, _CROP_SHAPE)
    maps = np.rint(127.5 * (1 + np.tanh(odds / 2))).astype(np.uint8)
    limbus, visible, opening = (
        kernels.resample(maps[index], _TILE_ON_MAPS, _HALF_TILE)
        for index in (LIMBUS_MAP, VISIBLE_MAP, OPENING_MAP)
    )
    # Where the model has the limbus wrong, its other maps are no guide either.
    trusted = np.where((limbus > 127) == (example.outlines[1] > 127), 255, 0).astype(np.uint8)
    openings = example.openings.copy()
    openings[:2] = visible, trusted
    if example.lids is None:
        openings[2:] = opening, np.minimum(trusted, limbus)
    return replace(example, openings=openings)
