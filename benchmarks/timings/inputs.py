"""The pictures that are timed: real eyes where IRISFAST_EYES has them, and rendered ones otherwise."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from irisfast.datasets import read_samples
from irisfast.image import as_grey
from irisfast.synthetic import Scene, render

SMALL, USUAL, LARGE = SIZES = ("320x240", "640x480", "2048x1536")
TIMING_SET = "casia-lamp"
MOST_RENDERED = 24
# Slow peers take seconds on one large picture.
DEFAULT_COUNTS = {SMALL: 8, USUAL: 8, LARGE: 2}


def target(size, speedup=2):
    """Targets are set for the usual size alone."""
    return speedup if size == USUAL else None


def real_set(name):
    """The folder of a real set, or None."""
    root = os.environ.get("IRISFAST_EYES")
    return Path(root, name) if root and Path(root, name).is_dir() else None


def description():
    if real_set(TIMING_SET):
        return f"real eyes ({TIMING_SET})"
    return f"rendered eyes, because IRISFAST_EYES names no folder that holds {TIMING_SET}"


def scene(index):
    """An ordinary near-infrared eye at 640x480."""
    rng = np.random.default_rng(index)
    return Scene(
        centre=(rng.uniform(280, 360), rng.uniform(210, 270)),
        iris_radius=rng.uniform(90, 125),
        dilation=rng.uniform(0.3, 0.5),
        upper_lid=rng.uniform(0.6, 1),
        lash_droop=rng.uniform(0, 0.6),
        identity=index,
        seed=index,
    )


@cache
def _real_paths():
    return [sample.image for sample in read_samples(real_set(TIMING_SET), split=None)]


@cache
def _eye(index, size):
    if size == USUAL:
        return as_grey(_real_paths()[index] if real_set(TIMING_SET) else render(scene(index)).image)
    width, height = map(int, size.split("x"))
    return np.array(Image.fromarray(_eye(index, USUAL)).resize((width, height), Image.Resampling.BICUBIC))


def eyes(size=USUAL, count=None):
    """Up to `count` grey eyes from all over the set. Sizes other than 640x480 are scaled from it."""
    total = len(_real_paths()) if real_set(TIMING_SET) else MOST_RENDERED
    count = min(count or DEFAULT_COUNTS[size], total)
    return [_eye(i * total // count, size) for i in range(count)]
