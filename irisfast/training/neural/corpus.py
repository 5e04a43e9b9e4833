"""All the examples of a run, and how often each kind is drawn."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from irisfast._core.network import Network
from irisfast.arrays import Bytes
from irisfast.datasets import Sample
from irisfast.errors import DataError
from irisfast.image import as_grey
from irisfast.models import Model
from irisfast.models.network import NO_EYE, StoredLayer
from irisfast.shapes import Ellipse
from irisfast.stages.places import locate, locate_small
from irisfast.training.neural import rendered
from irisfast.training.neural.examples import Example, Truth, circle, make_example
from irisfast.training.neural.labelled import labelled_example, no_eye_example, skin_example
from irisfast.training.neural.model_labels import model_labelled_example

# Masks without lashes are rare and teach the most; a pupil alone teaches the least.
MASK_KIND_WEIGHTS = {"usable": 2.5, "pupil": 0.35}
COARSE_WEIGHT, MODEL_LABELLED_WEIGHT, FACE_WEIGHT = 0.5, 0.5, 0.35
ALARMS_PER_PICTURE = 2

Group = tuple[float, list[Example]]


@dataclass(frozen=True)
class Mixture:
    groups: list[Group]

    def draw(self, rng: np.random.Generator, count: int) -> list[Example]:
        groups = [group for group in self.groups if group[1]]
        shares = np.array([share for share, _ in groups])
        chosen = [groups[i][1] for i in rng.choice(len(groups), count, p=shares / shares.sum())]
        return [examples[rng.integers(len(examples))] for examples in chosen]


@dataclass(frozen=True)
class Roles:
    """The names of the sets that are treated specially."""

    coarse: Collection[str] = ()
    """Their masks stop short of the iris's edge, which is then learnt from the rest."""
    favoured: Collection[str] = ()
    """They are drawn twice as often as they would be."""
    no_eyes: Collection[str] = ()
    """Their pictures hold no eye."""
    unlabelled: Collection[str] = ()
    """Their pictures hold an eye and have no truth. The model that the run starts from labels them."""


@dataclass(frozen=True)
class Corpus:
    real: list[Group]  # each set of real eyes, with its share of them
    scenes: list[Example]
    skin: list[Example]
    clutter: list[Example]
    wide: list[Example]  # rendered eyes with their surroundings
    close: list[Example]
    rendered_faces: list[Example]

    @property
    def faces(self) -> list[Example]:
        return [each for _, examples in self.real for each in examples if each.others]

    def backdrops(self) -> list[Bytes]:
        return [each.frame for each in self.scenes + self.clutter]

    def frames(self) -> Mixture:
        """What the locator sees."""
        # Without real close-ups, only the close views show the pattern of an iris that fills the frame.
        wide, close = (0.2, 0.03) if self.real else (0.35, 0.25)
        eyes = [*self._real(0.42), (wide, self.wide), (close, self.close)]
        faces = [(0.12, self.faces), (0.06, self.rendered_faces)]
        return Mixture(
            [
                *eyes,
                *faces,
                (0.1, self.scenes),
                (0.05, self.skin),
                (0.05 if self.scenes else 0.12, self.clutter),
            ]
        )

    def crops(self, false_alarms: list[Example]) -> Mixture:
        """What the segmenter sees. Most of what it must refuse are the locator's false alarms."""
        eyes = [*self._real(0.66), (0.24 if self.real else 0.9, self.close)]
        return Mixture([*eyes, (0.005, self.skin), (0.005, self.clutter), (0.09, false_alarms)])

    def relabelled(self, label: Callable[[list[Example]], list[Example]]) -> "Corpus":
        return replace(self, real=[(share, label(examples)) for share, examples in self.real])

    def _real(self, share: float) -> list[Group]:
        return [(share * own, examples) for own, examples in self.real]


def build_corpus(
    samples: Sequence[Sample], roles: Roles, start: Model | None, count: int, seed: int
) -> Corpus:
    """`count` is the number of rendered eyes. With no samples, everything is rendered."""
    rng = np.random.default_rng(seed)

    def many(what: str, count: int, make: Callable[[], Example | None]) -> list[Example]:
        return [example for _ in tqdm(range(count), what, disable=None) if (example := make())]

    real = _read_eyes([each for each in samples if each.set_name not in roles.no_eyes], roles, start)
    # Beside real masks, which follow the iris's pattern, rendered ones leave out its blurred rim.
    tight = bool(real)
    wide = many("wide eyes", count // 2 + 1, lambda: rendered.rendered_example(rng, True, tight))
    rendered_faces = many("faces", count // 8, lambda: rendered.face_example(rng))
    faces = [each for _, examples in real for each in examples if each.others]
    with_skin = Mixture([*real, (0.6, faces), (0.2, wide), (0.1, rendered_faces)])
    return Corpus(
        real=real,
        scenes=[
            no_eye_example(as_grey(each.image), rng) for each in samples if each.set_name in roles.no_eyes
        ],
        skin=many("skin", count // 4, lambda: skin_example(with_skin.draw(rng, 1)[0], rng))
        + many("nostrils", count // 25, lambda: rendered.nostril_example(rng)),
        clutter=many("clutter", count // 5, lambda: rendered.clutter_example(rng)),
        wide=wide,
        close=many("close eyes", count, lambda: rendered.rendered_example(rng, False, tight)),
        rendered_faces=rendered_faces,
    )


def _read_eyes(samples: Sequence[Sample], roles: Roles, start: Model | None) -> list[Group]:
    irises: dict[Path, list[Ellipse]] = defaultdict(list)  # a face has a row for each eye
    for sample in samples:
        if sample.iris:
            irises[sample.image].append(sample.iris)
    sets: dict[tuple[str, float], list[Example]] = defaultdict(list)
    for sample in tqdm(samples, "reading", disable=None):
        example, weight = None, MODEL_LABELLED_WEIGHT
        if sample.has_truth:
            is_coarse = sample.set_name in roles.coarse
            others = tuple(
                circle(e.x, e.y, max(e.rx, e.ry)) for e in irises[sample.image] if e != sample.iris
            )
            example = labelled_example(sample, is_coarse, others)
            weight = MASK_KIND_WEIGHTS.get(sample.mask_kind or "", 1)
            weight *= (COARSE_WEIGHT if is_coarse else 1) * (FACE_WEIGHT if others else 1)
        elif start and sample.set_name in roles.unlabelled:
            example = model_labelled_example(as_grey(sample.image), start)
        weight *= 2 if sample.set_name in roles.favoured else 1
        if example:
            sets[sample.set_name, weight].append(example)
    if samples and not sets:
        raise DataError(
            "no training image has usable truth: it needs a mask (masks/, or the columns mask and mask_kind) "
            "or an ellipse (the columns pupil_x ... pupil_angle, or iris_x ... iris_angle)"
        )
    # The square root keeps a large set from drowning the other cameras.
    weights = {key: key[1] * math.sqrt(len(examples)) for key, examples in sets.items()}
    return [(weights[key] / sum(weights.values()), examples) for key, examples in sets.items()]


def false_alarms(corpus: Corpus, locator: list[StoredLayer]) -> list[Example]:
    """The spots that the locator likes best where there is no eye: the segmenter must refuse those."""
    network, alarms = Network(locator), []
    pictures = [each.frame for each in corpus.scenes + corpus.skin + corpus.clutter]
    # The locator has learnt these pictures, but not their negatives turned on a side.
    for picture in pictures + [np.ascontiguousarray(np.rot90(255 - each)) for each in pictures[::3]]:
        small = locate_small(network, picture)[: ALARMS_PER_PICTURE - 1]
        for place in locate(network, picture, 1) + small:
            alarms.append(make_example(picture, place.circle, Truth(), NO_EYE))
    return alarms
