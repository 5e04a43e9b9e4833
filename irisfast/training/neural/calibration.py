"""Fits the confidence to the trained networks' own failures, on whole pictures, most of them altered."""

from functools import partial

import numpy as np
from tqdm import tqdm

from irisfast.arrays import Doubles
from irisfast.methods.neural import Neural
from irisfast.models import Model
from irisfast.models.network import INPUT_UNIT, OPEN, read_layers
from irisfast.shapes import Ellipse, Window
from irisfast.stages.confidence import RIGHT_WITHIN, SIGNS
from irisfast.training.neural.cameras import capture, chance
from irisfast.training.neural.corpus import Corpus, Mixture
from irisfast.training.neural.model_labels import with_model_labels
from irisfast.training.neural.shots import Shot, as_taken, shoot

UNALTERED_SHARE = 0.35
ZOOM = 3  # of the pictures, over the locator's frame
LEAST_RADIUS = 8  # pixels
PULL = 2.0  # towards the earlier weights, which a short run therefore keeps


def calibrate(model: Model, corpus: Corpus, earlier: Doubles | None, count: int, seed: int) -> Doubles:
    """The weights of the signs of doubt, from `count` pictures. `earlier` are those of the first model."""
    signs, right = outcomes(model, corpus, count, np.random.default_rng(seed))
    return logistic_weights(signs, right, np.zeros(SIGNS) if earlier is None else earlier)


def outcomes(model: Model, corpus: Corpus, count: int, rng: np.random.Generator) -> tuple[Doubles, Doubles]:
    """The signs of each result that the evidence lets pass, and whether it was right."""
    # A face is left out, since the first result may be its other eye.
    complete = corpus.relabelled(partial(with_model_labels, layers=read_layers(model, "segmenter")))
    judged = Mixture(
        [
            (
                share,
                [
                    each
                    for each in examples
                    if each.verdict != OPEN or (each.pupil and each.limbus and not each.others)
                ],
            )
            for share, examples in complete.frames().groups
        ]
    )
    method, backdrops, signs, right = Neural(), corpus.backdrops(), [], []
    for example in tqdm(judged.draw(rng, count), "confidence", disable=None):
        if chance(rng, UNALTERED_SHARE):
            shot, grey = as_taken(example), example.frame
        else:
            shot = shoot(example, rng, backdrops, ZOOM)
            grey = np.ascontiguousarray(128 + capture(shot.grey, rng, most_blur=3) / INPUT_UNIT, np.uint8)
        if shot.places and shot.places[0].rx < LEAST_RADIUS:
            continue
        from_middle = Window.around(0, 0, 1, (len(grey), grey.shape[1])).ellipse_to_input
        for place in method.find(grey, model)[:1]:
            seen = method.refine(grey, model, place)
            if seen.outlines and place.odds + seen.open_odds >= method.min_evidence:
                signs.append(seen.signs)
                right.append(
                    _is_right(from_middle(seen.outlines.pupil), from_middle(seen.outlines.iris), shot)
                )
    return np.reshape(signs, (-1, SIGNS)), np.array(right, float)


def _is_right(pupil: Ellipse, iris: Ellipse, shot: Shot) -> bool:
    if shot.verdict != OPEN or not (shot.pupil and shot.limbus):
        return False
    return max(pupil.distance(shot.pupil), iris.distance(shot.limbus)) <= RIGHT_WITHIN * shot.limbus.radius


def logistic_weights(signs: Doubles, right: Doubles, prior: Doubles) -> Doubles:
    """Maximum likelihood with a Gaussian prior. Each step minimises a bound, so none overshoots."""
    bound = np.linalg.inv(signs.T @ signs / 4 + PULL * np.eye(len(prior)))
    weights = prior.copy()
    for _ in range(500):
        chances = (1 + np.tanh(signs @ weights / 2)) / 2
        weights -= bound @ (signs.T @ (chances - right) + PULL * (weights - prior))
    return weights
