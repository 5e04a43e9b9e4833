"""Smooth profiles, noise and blending: what the painters are made of."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Field: TypeAlias = NDArray[np.floating[Any]]
"""Single precision, for speed; NumPy's annotations cannot follow that through arithmetic."""


def bump(distance: Field, width: float) -> Field:
    """1 at distance 0, falling smoothly to 0 within a few widths."""
    falloff: Field = 1 / (1 + np.square(distance * np.float32(0.7 / width)))
    return falloff * falloff


def step(distance: Field, width: float) -> Field:
    """0 to 1 over `width`, passing one half exactly at distance 0."""
    return np.clip(distance * np.float32(1 / width) + 0.5, 0, 1)


def soft_step(distance: Field, width: float) -> Field:
    """Like `step`, with rounded shoulders."""
    signed: Field = np.tanh(distance * np.float32(2 / width))
    return 0.5 + 0.5 * signed


def enlarge(grid: Field, shape: tuple[int, int]) -> Field:
    return np.asarray(Image.fromarray(grid).resize(shape[::-1], Image.Resampling.BICUBIC))


def defocus(field: Field, grain: float) -> Field:
    """Without detail finer than `grain` pixels."""
    coarse = np.asarray(Image.fromarray(field).reduce(math.ceil(grain)))
    return enlarge(coarse, (field.shape[0], field.shape[1]))


def soften(opacity: Field, sigma: float) -> Field:
    """A Gaussian blur of values from 0 to 1, by `sigma` pixels."""
    picture = Image.fromarray((255 * opacity + 0.5).astype(np.uint8)).filter(ImageFilter.GaussianBlur(sigma))
    return np.asarray(picture, np.float32) / np.float32(255)


def smooth_noise(rng: np.random.Generator, shape: tuple[int, int], grain: float) -> Field:
    """Noise of about unit variance with features of `grain` pixels."""
    cells = [math.ceil(side / max(grain, 1)) + 1 for side in shape]
    return enlarge(rng.standard_normal(cells, np.float32), shape)


def blend(canvas: Field, paint: Field | float, opacity: Field) -> None:
    canvas += (paint - canvas) * opacity


def pigment(level: float, tint: tuple[float, float, float], colour: bool) -> Field:
    """A surface's value in each channel, shaped to broadcast over a channels-first canvas."""
    return np.array(tint if colour else [1], np.float32).reshape(-1, 1, 1) * np.float32(level)
