"""Model-labelled masks, for the examples that have a limbus and no mask."""

from dataclasses import replace

import numpy as np

from irisfast import kernels
from irisfast._core.network import LIMBUS_MAP, OPENING_MAP, VISIBLE_MAP, Network
from irisfast.models.network import CROP, CROP_REACH, OPEN, StoredLayer
from irisfast.shapes import Window
from irisfast.stages.networks import Segmenter, look
from irisfast.training.neural.corpus import Mixture
from irisfast.training.neural.examples import TILE, TILE_RADIUS, Example, circle

_HALF_TILE = TILE // 2, TILE // 2
_IRIS_ON_TILE = circle((TILE - 1) / 2, (TILE - 1) / 2, TILE_RADIUS)


def any_lack_masks(crops: Mixture) -> bool:
    return any(_lacks_mask(each) for _, examples in crops.groups for each in examples)


def with_model_labels(crops: Mixture, segmenter: list[StoredLayer]) -> Mixture:
    network = Segmenter(Network(segmenter), CROP, CROP_REACH)
    return Mixture(
        [
            (share, [_labelled(each, network) if _lacks_mask(each) else each for each in examples])
            for share, examples in crops.groups
        ]
    )


def _lacks_mask(example: Example) -> bool:
    return example.verdict == OPEN and example.known[1] and not example.openings[1].any()


def _labelled(example: Example, network: Segmenter) -> Example:
    seen = look(network, example.fine[0], _IRIS_ON_TILE)
    maps = np.rint(127.5 * (1 + np.tanh(seen.maps / 2))).astype(np.uint8)
    middle = (len(maps[0]) - 1) / 2
    tile_on_maps = Window.around(middle, middle, 2 / seen.window.step, _HALF_TILE)
    limbus, visible, opening = (
        kernels.resample(maps[index], tile_on_maps, _HALF_TILE)
        for index in (LIMBUS_MAP, VISIBLE_MAP, OPENING_MAP)
    )
    # Where the model has the limbus wrong, its other maps are no guide either.
    trusted = np.where((limbus > 127) == (example.outlines[1] > 127), 255, 0).astype(np.uint8)
    openings = example.openings.copy()
    openings[:2] = visible, trusted
    if example.lids is None:
        openings[2:] = opening, np.minimum(trusted, limbus)
    return replace(example, openings=openings)
