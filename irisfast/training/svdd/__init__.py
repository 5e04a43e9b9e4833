"""Trains the pupil and limbus classifiers of the SVDD method. Needs the `svdd` extra."""

import os
import sys
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from irisfast.arrays import Floats
from irisfast.datasets import Sample
from irisfast.models import Model
from irisfast.stages.border_classifier import BORDERS, Classifiers, Frame, to_arrays
from irisfast.training.svdd.eyes import Eye, as_other_camera, draw, labelled_eye, no_truth, rendered_eye
from irisfast.training.svdd.pixels import eye_pixels
from irisfast.training.svdd.sphere import fit_classifier

EYES = 2500
RENDERED_SHARE = 0.3
VIEWS_OF_AN_EYE = 2
# Vectors and dimensions. Every pixel of the picture meets the first kind, so it is the smaller.
SIZES: dict[Frame, tuple[int, int]] = {"picture": (24, 8), "polar": (32, 8)}

# For each classifier: the features of border pixels and of other pixels, in random order.
Pixels = dict[tuple[str, Frame], tuple[Floats, Floats]]


def train(
    samples: Sequence[Sample],
    out: str | os.PathLike[str],
    *,
    seed: int = 0,
    progress: bool = True,
    eyes: int = EYES,
) -> None:
    """Fit the four classifiers of the `svdd` method, and write them to a model file.

    Args:
        samples: Labelled images. Every set has an equal say, and rendered eyes are mixed in.
        out: The file to write.
        seed: The same samples and seed give the same model on one machine.
        progress: Whether to show progress, and how well each reduced set agrees with its description.
        eyes: About how many eyes to learn from.

    Raises:
        DataError: The samples do not mark both borders.
    """
    fit_model(gather(samples, eyes, np.random.default_rng(seed), progress), progress).save(out)


def fit_model(pixels: Pixels, progress: bool) -> Model:
    """The model whose classifiers are fitted to these pixels."""
    classifiers: Classifiers = {}
    for (border, frame), (on, off) in tqdm(pixels.items(), "Fitting", disable=not progress):
        classifier, description, agreement = fit_classifier(on, off, *SIZES[frame])
        classifiers[border, frame] = classifier
        if progress:
            tqdm.write(
                f"{border}, {frame}: {len(classifier.vectors)} vectors agree with all "
                f"{len(description.alpha_)} on {agreement:.1%} of held-out pixels",
                sys.stderr,
            )
    return Model("svdd", to_arrays(classifiers))


def gather(samples: Sequence[Sample], eyes: int, rng: np.random.Generator, progress: bool) -> Pixels:
    """Draws eyes from the samples and from the renderer, and takes pixels from each."""
    found: dict[tuple[str, Frame], list[tuple[Floats, Floats]]] = defaultdict(list)

    def learn(eye: Eye) -> None:
        for _ in range(VIEWS_OF_AN_EYE):
            for key, on, off in eye_pixels(as_other_camera(eye, rng), rng):
                found[key].append((on, off))

    rendered = round(RENDERED_SHARE * eyes)
    for sample in tqdm(list(draw(samples, eyes - rendered, rng)), "Reading", disable=not progress):
        if eye := labelled_eye(sample):
            learn(eye)
    for border in BORDERS:
        if not found[border, "polar"]:
            raise no_truth(samples, border)
    for _ in tqdm(range(rendered), "Rendering", disable=not progress):
        learn(rendered_eye(rng))

    def shuffled(parts: Sequence[Floats]) -> Floats:
        return rng.permutation(np.concatenate(parts))

    return {
        key: (shuffled([p[0] for p in parts]), shuffled([p[1] for p in parts]))
        for key, parts in found.items()
    }
