"""Eyes with known borders, from labelled sets and from the renderer."""

import math
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageFilter

from irisfast import kernels
from irisfast._core.labels import BACKGROUND
from irisfast.arrays import Bytes, Floats, Mask
from irisfast.datasets import Sample
from irisfast.image import as_grey
from irisfast.shapes import Ellipse, Window
from irisfast.synthetic import random_scene, render
from irisfast.training.masks import filled, limbus_of, moment_ellipse, pupil_in_hole

SMALLEST_IRIS = 1 / 18  # its radius over the frame's width


@dataclass(frozen=True)
class Eye:
    """`opening` is the iris and the pupil between the lids. What is not known is None."""

    grey: Bytes
    pupil: Ellipse | None
    limbus: Ellipse | None
    opening: Mask | None


def labelled_eye(sample: Sample) -> Eye | None:
    """None where the truth gives neither border."""
    grey, pupil, limbus, opening = as_grey(sample.image), sample.pupil, sample.iris, None
    mask = sample.read_mask(grey.shape) if sample.mask else None
    if mask is not None and mask.sum() > 1:
        if sample.mask_kind == "pupil":
            pupil = pupil or moment_ellipse(mask)
        else:
            opening = filled(mask)
            pupil, limbus = pupil or pupil_in_hole(mask, opening), limbus or limbus_of(opening)
    return Eye(grey, pupil, limbus, opening) if pupil or limbus else None


def rendered_eye(rng: np.random.Generator) -> Eye:
    while True:
        eye = render(random_scene(rng, width=224, height=168, closure=0, gaze=rng.uniform(0, 0.6)))
        if eye.truth:
            return Eye(as_grey(eye.image), eye.truth.pupil, eye.truth.iris, eye.truth.labels != BACKGROUND)


def as_other_camera(eye: Eye, rng: np.random.Generator) -> Eye:
    """The same eye with another size in the frame, tone curve, light, focus and noise."""
    if eye.limbus and rng.random() < 0.4:
        eye = _shrunk(eye, eye.limbus.radius, rng)
    radius = eye.limbus.radius if eye.limbus else min(eye.grey.shape) / 4
    grey = eye.grey
    if rng.random() < 0.3:
        grey = np.asarray(
            Image.fromarray(grey).filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.05) * radius))
        )
    tones = rng.uniform(100, 280) * (np.arange(256, dtype=np.float32) / 255) ** math.exp(rng.normal(0, 0.3))
    pixels = tones[grey]
    if eye.limbus and rng.random() < 0.4:
        pixels *= _socket_shade(grey.shape, eye.limbus, rng)
    if rng.random() < 0.3:
        pixels += rng.uniform(0, 4) * rng.standard_normal(grey.shape, np.float32)
    return replace(eye, grey=pixels.clip(0, 255).astype(np.uint8))


def _socket_shade(shape: tuple[int, ...], limbus: Ellipse, rng: np.random.Generator) -> Floats:
    """The shadow of the eye's socket, whose soft rim must not pass for a limbus."""
    centre = rng.normal((limbus.y, limbus.x), 0.3 * limbus.radius)
    reach = limbus.radius * rng.uniform(2.5, 5) * np.exp(rng.normal(0, 0.15, 2))
    down, across = (
        np.float32((np.arange(n) - c) / r) ** 2 for n, c, r in zip(shape, centre, reach, strict=True)
    )
    shade: Floats = 1 - rng.uniform(0.2, 0.6) / (1 + np.add.outer(down, across) ** rng.uniform(1.5, 4))
    return shade


def _shrunk(eye: Eye, radius: float, rng: np.random.Generator) -> Eye:
    height, width = shape = eye.grey.shape
    step = max(radius / width / SMALLEST_IRIS, 1) ** rng.random()
    window = Window.around(width / 2, height / 2, step, (height, width))
    place = window.inverse().ellipse_to_input
    opening = None if eye.opening is None else kernels.resample(eye.opening.view(np.uint8), window, shape) > 0
    return Eye(
        kernels.resample(eye.grey, window, shape),
        eye.pupil and place(eye.pupil),
        eye.limbus and place(eye.limbus),
        opening,
    )
