"""Sampling."""

import cv2
import numpy as np

from benchmarks.timings.inputs import USUAL, eyes, target
from irisfast import kernels
from irisfast.shapes import Ellipse, Window

SHEET = ROWS, COLUMNS = 64, 512


def within(levels):
    def check(ours, theirs):
        assert np.abs(ours.astype(int) - theirs).mean() <= levels

    return check


def test_to_grey(race, size):
    race(
        f"to_grey, {size}",
        kernels.to_grey,
        [np.dstack([image] * 3) for image in eyes(size)],
        peer=("cv2.cvtColor", lambda image: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)),
        check=within(0),
        at_least=target(size),
    )


def test_resample(race, size):
    height, width = shape = 144, 192
    step = eyes(size)[0].shape[1] / width
    window = Window((step - 1) / 2, (step - 1) / 2, step)
    race(
        f"resample to {width}x{height}, {size}",
        lambda image: kernels.resample(image, window, shape),
        eyes(size),
        peer=("cv2.resize", lambda image: cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)),
        check=within(0.1),
        at_least=target(size),
    )


def test_unwrap(race):
    x, y, inner, outer = 320, 240, 40, 120
    radii = np.float32(inner + (outer - inner) * (np.arange(ROWS)[:, None] + 0.5) / ROWS)
    turns = np.arange(COLUMNS, dtype=np.float32) * np.float32(2 * np.pi / COLUMNS)

    def remap(image):
        return cv2.remap(image, x + radii * np.cos(turns), y + radii * np.sin(turns), cv2.INTER_LINEAR)

    circles = Ellipse(x, y, inner, inner), Ellipse(x, y, outer, outer)
    race(
        f"unwrap to {COLUMNS}x{ROWS}, {USUAL}",
        lambda image: kernels.unwrap(image, *circles, SHEET),
        eyes(),
        peer=("cv2.remap", remap),
        check=within(0.2),
        at_least=2,
    )
