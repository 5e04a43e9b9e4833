"""Short sequences of rendered eyes."""

from dataclasses import replace
from functools import cache

import numpy as np

from irisfast.image import as_grey
from irisfast.synthetic import Scene, render

EYE = Scene(width=256, height=192, iris_radius=44, noise=0)
BLINK = (0, 0, 0.2, 0.4, 0.7, 1, 1, 1, 0.7, 0.4, 0.2, 0, 0)


@cache
def picture(**changes):
    return as_grey(render(replace(EYE, **changes)).image)


def noisy(frames, greys=2):
    rng = np.random.default_rng(0)
    return [np.clip(f + rng.normal(0.5, greys, f.shape), 0, 255).astype(np.uint8) for f in frames]


def blink(**changes):
    return noisy(picture(closure=closure, **changes) for closure in BLINK)


def diameter(dilation=EYE.dilation):
    return 2 * dilation * EYE.iris_radius
