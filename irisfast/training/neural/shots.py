"""Whole pictures made from an example: the eye at any size and place, in other light and surroundings."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irisfast import kernels
from irisfast.arrays import Bytes, Floats
from irisfast.models.network import CLOSED, FRAME_SHAPE, NO_EYE
from irisfast.shapes import Ellipse, Window
from irisfast.training.neural import faults
from irisfast.training.neural.cameras import (
    add_glints,
    add_shadow,
    add_strands,
    chance,
    noise,
    reexpose,
    retone,
    spread_by,
)
from irisfast.training.neural.examples import IRIS_ON_TILE, Example, circle
from irisfast.training.neural.warps import Positions, Viewpoint, offsets, sample

# Iris radii, in pixels of the locator's frame.
SMALLEST_RADIUS, SMALL_RADIUS, LARGEST_RADIUS = 2.2, 9, 80
SMALLEST_PICTURE = 20  # its longer side, in those pixels
# Half the width and height of a head, and the depth of its middle, in distances between the eyes.
HEAD_WIDTH, HEAD_HEIGHT, HEAD_DROP = 1.15, 1.6, 0.25


class Shot(NamedTuple):
    """Circles are in pixels from the middle of the picture."""

    grey: Floats  # from 0 to 1
    verdict: int
    places: list[Ellipse]  # of every eye, the example's own first
    pupil: Ellipse | None  # of equal area, where it is known
    limbus: Ellipse | None


def shoot(example: Example, rng: np.random.Generator, backdrops: Sequence[Bytes], zoom: int = 1) -> Shot:
    """A picture of `zoom` times the locator's size. `backdrops` hold no eye."""
    shape = FRAME_SHAPE[0] * zoom, FRAME_SHAPE[1] * zoom
    viewpoint = Viewpoint.of_a_head(rng) if example.others else Viewpoint.random(rng)
    step = _draw_step(example, rng) / zoom
    middle = _draw_middle(example, rng, viewpoint, step, shape)
    place, verdict = complex(example.place.x, example.place.y), example.verdict
    radius, to_tile = example.place.rx / step, IRIS_ON_TILE / example.place.rx

    on_tile = np.asarray((viewpoint(offsets(*shape)) * step + (middle - place)) * to_tile, np.complex64)
    moved = on_tile
    if example.lids is not None and not example.others and chance(rng, 0.25):
        upper, lower, shut = faults.draw_closure(rng, example.lids)
        moved, verdict = faults.narrowed(on_tile, example.lids, upper, lower), CLOSED if shut else verdict
    source = 2 * shape[0] if viewpoint.is_mild() else 3 * shape[0]  # holds the frame however it is turned
    window = Window.around(middle.real, middle.imag, step, (source, source))
    on_source = np.asarray((moved / to_tile + (place - middle)) * (2 / step / source), np.complex64)
    (grey,) = sample(kernels.resample(example.frame, window, (source, source))[None], on_source)

    pupil = example.pupil
    if verdict != NO_EYE and radius > 5 and not example.others and example.has_mask and chance(rng, 0.8):
        (visible,) = sample(example.openings[:1], moved, "zeros")
        canvas = faults.Canvas(grey, on_tile, step * to_tile, visible, pupil, example.rough_limbus)
        faults.alter(canvas, rng)
        pupil = canvas.pupil
    elif chance(rng, 0.25):
        reexpose(grey, rng)
    if example.others or chance(rng, 0.6):
        beyond = _beyond_picture(example, rng, on_tile / to_tile + place) / step
        grey += (beyond / rng.uniform(0.5, 6)).clip(0, 1) * (_backdrop(grey, rng, backdrops) - grey)

    def seen(centre: complex, size: float) -> Ellipse:
        offset = viewpoint.undo((centre - middle) / step)
        return circle(offset.real, offset.imag, size / step)

    def seen_outline(e: Ellipse | None) -> Ellipse | None:
        return e and seen(place + complex(e.x, e.y) / to_tile, e.radius / to_tile * viewpoint.scale())

    places = [seen(complex(e.x, e.y), e.rx) for e in (example.place, *example.others)]
    if radius < SMALL_RADIUS * zoom or verdict == NO_EYE:
        if chance(rng, 0.4):
            add_shadow(grey, rng)
        if chance(rng, 0.25):
            add_strands(grey, rng)
    grey = retone(grey, rng)
    if chance(rng, 0.25):
        add_glints(
            grey, rng, places[0].x + shape[1] / 2, places[0].y + shape[0] / 2, radius * rng.uniform(1, 2)
        )
    return Shot(
        grey, verdict, [] if verdict == NO_EYE else places, seen_outline(pupil), seen_outline(example.limbus)
    )


def as_taken(example: Example) -> Shot:
    """The example's own picture, unaltered."""
    height, width = example.frame.shape
    place = Window.around(0, 0, 1, (height, width)).ellipse_to_input(example.place)
    from_tile = Window(place.x, place.y, place.rx / IRIS_ON_TILE).ellipse_to_input
    pupil, limbus = (each and from_tile(each) for each in (example.pupil, example.limbus))
    grey = example.frame * np.float32(1 / 255)
    return Shot(grey, example.verdict, [] if example.verdict == NO_EYE else [place], pupil, limbus)


def _draw_step(example: Example, rng: np.random.Generator) -> float:
    """The example's pixels to one of the frame's."""
    height, width = example.frame.shape
    whole = math.sqrt(height * width / math.prod(FRAME_SHAPE))

    def at_radius(low: float, high: float) -> float:
        return example.place.rx / math.exp(rng.uniform(math.log(low), math.log(high)))

    if example.others:
        return at_radius(SMALLEST_RADIUS, 2 * SMALL_RADIUS if chance(rng, 0.3) else 0.6 * SMALL_RADIUS)
    if example.verdict == NO_EYE:
        return whole * math.exp(rng.uniform(-2.2, 0.3))
    if chance(rng, 0.45):
        return whole * spread_by(rng, 1.3)
    step = at_radius(40, LARGEST_RADIUS) if chance(rng, 0.15) else at_radius(SMALLEST_RADIUS, 50)
    return min(step, max(height, width) / SMALLEST_PICTURE)


def _draw_middle(
    example: Example, rng: np.random.Generator, viewpoint: Viewpoint, step: float, shape: tuple[int, int]
) -> complex:
    """The point of the example that falls in the middle of the picture."""
    height, width = example.frame.shape
    place, half = complex(example.place.x, example.place.y), np.array(shape[::-1]) / 2
    if example.verdict == NO_EYE:
        room = np.maximum(np.array([width, height]) / 2 - step * half, 0)
        return complex(width, height) / 2 + complex(*room * rng.uniform(-1, 1, 2))
    if not example.others and chance(rng, 0.3):
        # The picture's own framing, where that keeps the eye in view.
        own = complex(width - 1, height - 1) / 2 + step * complex(*rng.normal(0, 0.08 * half))
        seen = viewpoint.undo((place - own) / step)
        if abs(seen.real) < half[0] and abs(seen.imag) < half[1]:
            return own
    radius = example.place.rx / step
    centre = np.maximum(half - rng.uniform(0.3, 1.5) * radius, 3) * rng.uniform(-1, 1, 2)
    if chance(rng, 0.1):  # up to half of the iris is out of the frame
        axis = int(chance(rng, 0.35))
        centre[axis] = rng.choice([-1, 1]) * (half[axis] - rng.uniform(-0.1, 0.5) * radius)
    return place - step * complex(viewpoint(np.array(complex(*centre))))


def _beyond_picture(example: Example, rng: np.random.Generator, points: Positions) -> Floats:
    """How far each point of the example lies outside it or, mostly, outside the head that it shows."""
    height, width = example.frame.shape
    from_middle = points - complex(width - 1, height - 1) / 2
    beyond: Floats = np.maximum(abs(from_middle.real) - width / 2, abs(from_middle.imag) - height / 2)
    if len(example.others) == 1 and chance(rng, 0.75):
        one, other = (complex(e.x, e.y) for e in (example.place, *example.others))
        span = abs(one - other)
        # A turned head shows little of its far side.
        head = (points - (one + other) / 2) / span - complex(rng.normal(0, 0.15), HEAD_DROP)
        level = np.hypot(head.real / HEAD_WIDTH, head.imag / HEAD_HEIGHT)
        beyond = np.maximum(beyond, (level - rng.uniform(0.85, 1.4)) * span)
    return beyond


def _backdrop(grey: Floats, rng: np.random.Generator, backdrops: Sequence[Bytes]) -> Floats:
    if backdrops and chance(rng, 0.6):
        scene = backdrops[int(rng.integers(len(backdrops)))]
        step = min(np.divide(scene.shape, grey.shape)) * rng.uniform(0.2, 1)
        y, x = (np.subtract(scene.shape, np.multiply(grey.shape, step)) * rng.random(2)).tolist()
        return kernels.resample(scene, Window(x, y, step), (len(grey), grey.shape[1])) * np.float32(1 / 255)
    level = float(rng.choice([0, grey.mean(), rng.random()]))
    return level + rng.uniform(0, 0.45) ** 2 * noise(rng, grey.shape, int(rng.integers(1, 6)))
