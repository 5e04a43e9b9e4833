"""Trains the pupil and limbus classifiers of the SVDD method. Needs the `svdd` extra."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from irisfast.arrays import Floats
from irisfast.datasets import Sample
from irisfast.errors import DataError
from irisfast.stages.border_classifier import BORDERS, Classifiers, Frame, to_model
from irisfast.training.svdd.eyes import Eye, as_other_camera, labelled_eye, rendered_eye
from irisfast.training.svdd.pixels import eye_pixels
from irisfast.training.svdd.sphere import fit_classifier

RENDERED_SHARE = 0.3
VIEWS_OF_AN_EYE = 2
# Vectors and dimensions. Every pixel of the picture meets the first kind, so it is the smaller.
SIZES: dict[Frame, tuple[int, int]] = {"picture": (24, 8), "polar": (32, 8)}

_TRUTH = {
    "pupil": "the columns pupil_x, pupil_y, pupil_rx, pupil_ry and pupil_angle, or masks with a hole for it",
    "limbus": "the columns iris_x, iris_y, iris_rx, iris_ry and iris_angle, or masks of the iris",
}


def train(
    samples: Sequence[Sample],
    out: str | os.PathLike[str],
    *,
    seed: int = 0,
    progress: bool = True,
    eyes: int = 2500,
) -> None:
    """Fit the classifiers to about `eyes` eyes, and write the model file `out`.

    Every set has an equal say, and rendered eyes are mixed in. Raises DataError if the samples do
    not mark both borders.
    """
    rng = np.random.default_rng(seed)
    pixels = _gather(samples, eyes, rng, progress)
    classifiers: Classifiers = {}
    for (border, frame), (on, off) in tqdm(pixels.items(), "Fitting", disable=not progress):
        classifiers[border, frame] = fit_classifier(on, off, *SIZES[frame])
    to_model(classifiers).save(out)


def _gather(
    samples: Sequence[Sample], eyes: int, rng: np.random.Generator, progress: bool
) -> dict[tuple[str, Frame], tuple[Floats, Floats]]:
    found: dict[tuple[str, Frame], list[tuple[Floats, Floats]]] = defaultdict(list)

    def learn(eye: Eye) -> None:
        for _ in range(VIEWS_OF_AN_EYE):
            for key, on, off in eye_pixels(as_other_camera(eye, rng), rng):
                found[key].append((on, off))

    rendered = round(RENDERED_SHARE * eyes)
    for sample in tqdm(list(_draw(samples, eyes - rendered, rng)), "Reading", disable=not progress):
        if eye := labelled_eye(sample):
            learn(eye)
    for border in BORDERS:
        if not found[border, "polar"]:
            sets = ", ".join(sorted({sample.set_name for sample in samples}))
            raise DataError(
                f"{sets}: no image has usable truth for the {border}. It needs {_TRUTH[border]} "
                "(a mask column in index.csv, or masks/ beside images/), on a border that the picture shows"
            )
    for _ in tqdm(range(rendered), "Rendering", disable=not progress):
        learn(rendered_eye(rng))

    def shuffled(parts: Sequence[Floats]) -> Floats:
        return rng.permutation(np.concatenate(parts))

    return {
        key: (shuffled([p[0] for p in parts]), shuffled([p[1] for p in parts]))
        for key, parts in found.items()
    }


def _draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[Sample]:
    """As many from each set. A small set repeats."""
    sets = defaultdict(list)
    for sample in samples:
        if sample.has_truth:
            sets[sample.set_name].append(sample)
    for members in sets.values():
        for index in np.resize(rng.permutation(len(members)), -(-count // len(sets))):
            yield members[index]
