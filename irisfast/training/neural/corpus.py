"""All the examples of a run, and how often each kind is drawn."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from irisfast._core.network import Network
from irisfast.datasets import Sample
from irisfast.errors import DataError
from irisfast.models.network import NO_EYE, StoredLayer
from irisfast.stages.networks import locate
from irisfast.training.neural.examples import Example, Truth, make_example
from irisfast.training.neural.labelled import labelled_example, skin_example
from irisfast.training.neural.rendered import clutter_example, rendered_example

REAL, RENDERED = 0.7, 0.2
# Of skin, and again of clutter. The segmenter's are mostly the locator's false alarms.
NO_EYE_FRAMES, NO_EYE_CROPS, FALSE_ALARMS = 0.08, 0.01, 0.09
# Masks without lashes are rare and teach the most; a pupil alone teaches the least.
MASK_KIND_WEIGHTS = {"usable": 2.5, "pupil": 0.35}
COARSE_WEIGHT = 0.5


@dataclass(frozen=True)
class Mixture:
    groups: list[tuple[float, list[Example]]]

    def draw(self, rng: np.random.Generator, count: int) -> list[Example]:
        groups = [group for group in self.groups if group[1]]
        shares = np.array([share for share, _ in groups])
        chosen = [groups[i][1] for i in rng.choice(len(groups), count, p=shares / shares.sum())]
        return [examples[rng.integers(len(examples))] for examples in chosen]


def build_corpus(
    samples: Sequence[Sample], coarse: Collection[str], rendered: int, seed: int
) -> tuple[Mixture, Mixture]:
    """The locator's examples and the segmenter's."""
    sets: dict[tuple[str, float], list[Example]] = defaultdict(list)
    for sample in tqdm([each for each in samples if each.has_truth], "reading", disable=None):
        is_coarse = sample.set_name in coarse
        if example := labelled_example(sample, is_coarse):
            weight = MASK_KIND_WEIGHTS.get(sample.mask_kind or "", 1) * (COARSE_WEIGHT if is_coarse else 1)
            sets[sample.set_name, weight].append(example)
    if not sets:
        raise DataError(
            "no training image has usable truth: it needs a mask (masks/, or the columns mask and mask_kind) "
            "or an ellipse (the columns pupil_x ... pupil_angle, or iris_x ... iris_angle)"
        )
    # The square root keeps a large set from drowning the other cameras.
    weights = {key: key[1] * math.sqrt(len(examples)) for key, examples in sets.items()}
    real = [(REAL * weights[key] / sum(weights.values()), examples) for key, examples in sets.items()]

    rng = np.random.default_rng(seed)

    def many(what: str, count: int, make: Callable[[], Example | None]) -> list[Example]:
        return [example for _ in tqdm(range(count), what, disable=None) if (example := make())]

    skin = many("skin", rendered // 3, lambda: skin_example(Mixture(real).draw(rng, 1)[0], rng))
    clutter = many("clutter", rendered // 3, lambda: clutter_example(rng))
    wide = many("wide eyes", rendered // 2, lambda: rendered_example(rng, wide=True))
    close = many("close eyes", rendered, lambda: rendered_example(rng, wide=False))
    return (
        Mixture([*real, (NO_EYE_FRAMES, skin), (NO_EYE_FRAMES, clutter), (RENDERED, wide)]),
        Mixture([*real, (NO_EYE_CROPS, skin), (NO_EYE_CROPS, clutter), (RENDERED, close)]),
    )


def with_false_alarms(crops: Mixture, locator: list[StoredLayer]) -> Mixture:
    """Adds the spots that the locator likes best in pictures with no eye: the segmenter must refuse those."""
    network = Network(locator)
    pictures = [each.frame for _, examples in crops.groups for each in examples if each.verdict == NO_EYE]
    # The locator has learnt these pictures, but not their negatives turned on a side.
    pictures += [np.rot90(255 - picture) for picture in pictures]
    alarms = [make_example(each, locate(network, each, 1)[0][0], Truth(), NO_EYE) for each in pictures]
    return Mixture([*crops.groups, (FALSE_ALARMS, alarms)])
