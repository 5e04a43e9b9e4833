"""Fits the confidence to the trained networks' own failures, on whole altered pictures."""

import numpy as np
from tqdm import tqdm

from irisfast.arrays import Doubles
from irisfast.methods.neural import Neural
from irisfast.models import Model
from irisfast.models.network import INPUT_UNIT, OPEN
from irisfast.shapes import Window
from irisfast.stages.confidence import RIGHT_WITHIN, SIGNS
from irisfast.training.neural.cameras import capture
from irisfast.training.neural.corpus import Corpus, Mixture
from irisfast.training.neural.shots import shoot

ZOOM = 3  # of the pictures, over the locator's frame
LEAST_RADIUS = 8  # pixels
PULL = 2.0  # towards the earlier weights, which a short run therefore keeps


def calibrate(model: Model, corpus: Corpus, earlier: Doubles | None, count: int, seed: int) -> Doubles:
    """The weights of the signs of doubt, from `count` pictures. `earlier` are those of the first model."""
    signs, right = outcomes(model, corpus, count, np.random.default_rng(seed))
    return logistic_weights(signs, right, np.zeros(SIGNS) if earlier is None else earlier)


def outcomes(model: Model, corpus: Corpus, count: int, rng: np.random.Generator) -> tuple[Doubles, Doubles]:
    """The signs of each result that the evidence lets pass, and whether it was right."""
    judged = Mixture(
        [
            (share, [each for each in examples if each.verdict != OPEN or (each.pupil and each.limbus)])
            for share, examples in corpus.frames().groups
        ]
    )
    method, backdrops, signs, right = Neural(), corpus.backdrops(), [], []
    for example in tqdm(judged.draw(rng, count), "confidence", disable=None):
        shot = shoot(example, rng, backdrops, ZOOM)
        if shot.places and shot.places[0].rx < LEAST_RADIUS:
            continue
        grey = np.ascontiguousarray(128 + capture(shot.grey, rng, most_blur=3) / INPUT_UNIT, np.uint8)
        from_middle = Window.around(0, 0, 1, (len(grey), grey.shape[1])).ellipse_to_input
        for place in method.find(grey, model)[:1]:
            seen = method.refine(grey, model, place)
            if seen.outlines and place.odds + seen.open_odds >= method.min_evidence:
                error = np.inf
                if shot.verdict == OPEN and shot.pupil and shot.limbus:
                    pairs = (seen.outlines.pupil, shot.pupil), (seen.outlines.iris, shot.limbus)
                    error = (
                        max(from_middle(found).distance(true) for found, true in pairs) / shot.limbus.radius
                    )
                signs.append(seen.signs)
                right.append(error <= RIGHT_WITHIN)
    return np.reshape(signs, (-1, SIGNS)), np.array(right, float)


def logistic_weights(signs: Doubles, right: Doubles, prior: Doubles) -> Doubles:
    """Maximum likelihood with a Gaussian prior. Each step minimises a bound, so none overshoots."""
    bound = np.linalg.inv(signs.T @ signs / 4 + PULL * np.eye(len(prior)))
    weights = prior.copy()
    for _ in range(500):
        chances = (1 + np.tanh(signs @ weights / 2)) / 2
        weights -= bound @ (signs.T @ (chances - right) + PULL * (weights - prior))
    return weights
