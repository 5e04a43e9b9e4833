"""Trains the two descriptions of `svdd-2009` as its paper does: at full size, on border pixels alone."""

import os
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from irisfast import kernels
from irisfast.arrays import Floats
from irisfast.datasets import Sample
from irisfast.models import Model
from irisfast.shapes import Ellipse
from irisfast.stages.border_classifier import BORDERS, BorderClassifier, Classifiers, to_arrays
from irisfast.svdd import SVDD
from irisfast.training.svdd.eyes import Eye, draw, labelled_eye, no_truth
from irisfast.training.svdd.scaling import signed_roots, whitening

PIXELS_OF_A_BORDER = 32  # tried in each eye; the lids hide some


def train(
    samples: Sequence[Sample],
    out: str | os.PathLike[str],
    *,
    seed: int = 0,
    progress: bool = True,
    eyes: int = 300,
    pixels: int = 1000,
    moment_radius: int = 3,
    nu: float = 0.1,
    gamma: float = 0.05,
) -> None:
    """Describe the pupil's border and the limbus, and write the model file.

    The paper leaves the last four arguments open. Their defaults were chosen on CASIA-Interval.

    Args:
        samples: Labelled images from the camera that the model is for.
        out: The file to write.
        seed: The same samples and seed give the same model on one machine.
        progress: Whether to show progress.
        eyes: About how many eyes to take pixels from.
        pixels: How many pixels describe each border. At least `nu` of them become support vectors,
            and the method's time grows with their number.
        moment_radius: The paper's N, in pixels.
        nu: The largest share of those pixels that is left outside. The paper's C is 1 / (nu pixels).
        gamma: The kernel is exp(-gamma |x - y|^2), on the whitened signed roots of the features.

    Raises:
        DataError: The samples do not mark both borders.
    """
    rng = np.random.default_rng(seed)
    found: dict[str, list[Floats]] = {border: [] for border in BORDERS}
    for sample in tqdm(list(draw(samples, eyes, rng)), "Reading", disable=not progress):
        if eye := labelled_eye(sample):
            features = kernels.border_features(eye.grey, moment_radius)
            for border, outline in zip(BORDERS, (eye.pupil, eye.limbus), strict=True):
                if outline:
                    found[border].extend(_on_border(features, eye, outline, rng))
    classifiers: Classifiers = {}
    for border, features_found in found.items():
        if len(features_found) < 2:
            raise no_truth(samples, border)
        rows = signed_roots(rng.permutation(np.array(features_found))[:pixels])
        scaling = np.sqrt(gamma) * whitening(rows)
        sphere = SVDD(nu, gamma=1).fit(rows @ scaling.T)
        classifiers[border, "picture"] = BorderClassifier(
            scaling, sphere.support_vectors_, sphere.alpha_, np.array(sphere.intercept_), np.array(1.0)
        )
    arrays = {**to_arrays(classifiers), "moment_radius": np.array(moment_radius, np.int32)}
    Model("svdd-2009", arrays).save(out)


def _on_border(features: Floats, eye: Eye, outline: Ellipse, rng: np.random.Generator) -> Floats:
    x, y = outline.points(rng.uniform(0, 2 * np.pi, PIXELS_OF_A_BORDER)).round().T
    height, width = eye.grey.shape
    shown = (x >= 0) & (y >= 0) & (x < width) & (y < height) & eye.shows(outline, x, y)
    return features[:, y[shown].astype(int), x[shown].astype(int)].T
