"""Irises for the tests of recognition: rendered ones, and templates of noise, which are far cheaper."""

from dataclasses import replace
from functools import cache

import numpy as np

from irisfast import encode
from irisfast.synthetic import Scene, render

SMALL = Scene(width=200, height=150, iris_radius=56, lashes=30)


@cache
def eye(identity=0, seed=0, **changes):
    return render(replace(SMALL, identity=identity, seed=seed, **changes))


def rendered(identity=0, seed=0, **changes):
    found = eye(identity, seed, **changes)
    return encode(found.image, found.truth)


@cache
def noise(identity, capture=0, spoilt=0.7):
    """A template of a pattern of noise. Captures of one identity differ by `spoilt` times as much noise."""
    pattern, own = (
        np.random.default_rng(seed).random((75, 100)) for seed in (identity, [identity, capture, 1])
    )
    coarse = 40 + 160 * (pattern + spoilt * own) / (1 + spoilt)
    return encode(coarse.astype(np.uint8).repeat(2, 0).repeat(2, 1), eye().truth)


def unpacked(code):
    """A code as rows by columns: 1 and -1 for its bits, and 0 where they are masked."""
    words = np.frombuffer(code, "<u4")
    bits = words[:256].reshape(16, 16).T.ravel()
    masks = np.stack([words[256:384].reshape(8, 16) >> odd for odd in (0, 1)], 1).reshape(16, 16).T.ravel()
    rows = np.arange(32)[:, None]
    return (2 * (bits >> rows & 1) - 1) * (masks >> (rows & ~1) & 1)
