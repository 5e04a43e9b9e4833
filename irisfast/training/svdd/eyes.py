"""Eyes with known borders, from labelled sets and from the renderer."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageFilter

from irisfast import kernels
from irisfast._core.labels import BACKGROUND
from irisfast.arrays import Bytes, Doubles, Floats, Mask
from irisfast.datasets import Sample
from irisfast.errors import DataError
from irisfast.image import as_grey
from irisfast.shapes import Ellipse, Window
from irisfast.synthetic import random_scene, render
from irisfast.training.masks import filled, limbus_of, moment_ellipse, pupil_in_hole

SMALLEST_IRIS = 1 / 18  # its radius over the frame's width

_TRUTH = {
    "pupil": "the columns pupil_x, pupil_y, pupil_rx, pupil_ry and pupil_angle, or masks with a hole for it",
    "limbus": "the columns iris_x, iris_y, iris_rx, iris_ry and iris_angle, or masks of the iris",
}


@dataclass(frozen=True)
class Eye:
    """`opening` is the iris and the pupil between the lids. What is not known is None."""

    grey: Bytes
    pupil: Ellipse | None
    limbus: Ellipse | None
    opening: Mask | None

    def shows(self, border: Ellipse, x: Doubles, y: Doubles) -> Mask:
        """Whether points on its pupil or its limbus are clear of the lids."""
        is_pupil = border is self.pupil
        if self.opening is None:
            near_middle: Mask = abs(y - border.y) < (np.inf if is_pupil else 0.5 * border.radius)
            return near_middle
        inwards = 1.1 if is_pupil else 0.94  # just into the iris
        height, width = self.opening.shape
        rows = (border.y + inwards * (y - border.y)).round().astype(int)
        columns = (border.x + inwards * (x - border.x)).round().astype(int)
        clear: Mask = self.opening[rows.clip(0, height - 1), columns.clip(0, width - 1)]
        return clear


def draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[Sample]:
    """As many from each set. A small set repeats."""
    sets = defaultdict(list)
    for sample in samples:
        if sample.has_truth:
            sets[sample.set_name].append(sample)
    for members in sets.values():
        for index in np.resize(rng.permutation(len(members)), -(-count // len(sets))):
            yield members[index]


def no_truth(samples: Sequence[Sample], border: str) -> DataError:
    """The error for sets in which no image marks this border."""
    sets = ", ".join(sorted({sample.set_name for sample in samples}))
    return DataError(
        f"{sets}: no image has usable truth for the {border}. It needs {_TRUTH[border]} "
        "(a mask column in index.csv, or masks/ beside images/), on a border that the picture shows"
    )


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
