"""What the locator learns from: whole frames with the eye at any size, their targets, and its loss."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from irisfast import kernels
from irisfast._core.network import LOG_RADIUS, OFFSET_X, OFFSET_Y, SCORE
from irisfast.arrays import Floats
from irisfast.models.network import CELL, FRAME_SHAPE, NO_EYE
from irisfast.shapes import Window
from irisfast.training.neural.cameras import add_glints, capture, chance, noise, retone, spread_by
from irisfast.training.neural.examples import LARGEST_FRAME_RADIUS, Example
from irisfast.training.neural.warps import Viewpoint, offsets, sample

ROWS, COLUMNS = FRAME_SHAPE
SOURCE = 192  # holds the frame however it is turned
SMALLEST_RADIUS, SMALLEST_PICTURE = 3.5, 20
PLACE_WEIGHT = 6


class Frame(NamedTuple):
    image: Floats
    targets: Floats  # for each cell's score, offset and log radius
    weights: Floats


def draw_frame(example: Example, rng: np.random.Generator, _progress: float) -> Frame:
    """A closed eye is a target too: the segmenter tells it from an open one."""
    height, width = example.frame.shape
    place = example.place
    step = math.sqrt(height * width / (ROWS * COLUMNS)) * spread_by(rng, 1.3)
    if chance(rng, 0.5):
        step = place.rx / math.exp(
            rng.uniform(math.log(SMALLEST_RADIUS), math.log(1.05 * LARGEST_FRAME_RADIUS))
        )
        step = min(step, max(height, width) / SMALLEST_PICTURE)
    radius = place.rx / step

    viewpoint = Viewpoint.random(rng)
    room = np.maximum(np.array([COLUMNS, ROWS]) / 2 - rng.uniform(0.3, 1.5) * radius, 3)
    centre = complex(*room * rng.uniform(-1, 1, 2))  # of the iris, from the middle of the frame
    middle = complex(place.x, place.y) - step * complex(viewpoint(np.array(centre)))
    if chance(rng, 0.3):
        # The picture's own framing, where that keeps the eye in view.
        own = complex(width - 1, height - 1) / 2 + step * complex(*rng.normal(0, 5, 2))
        seen = viewpoint.undo((complex(place.x, place.y) - own) / step)
        if abs(seen.real) < COLUMNS / 2 and abs(seen.imag) < ROWS / 2:
            middle, centre = own, seen

    window = Window.around(middle.real, middle.imag, step, (SOURCE, SOURCE))
    positions = viewpoint(offsets(ROWS, COLUMNS))
    source = kernels.resample(example.frame, window, (SOURCE, SOURCE))
    (grey,) = sample(source[None], positions * (2 / SOURCE))
    if chance(rng, 0.6):
        beyond = positions * step + (middle - complex(width - 1, height - 1) / 2)
        outside = np.maximum(abs(beyond.real) - width / 2, abs(beyond.imag) - height / 2) / step
        backdrop = rng.choice([0, grey.mean(), rng.random()]) + rng.uniform(0, 0.45) ** 2 * noise(
            rng, grey.shape, int(rng.integers(1, 6))
        )
        grey += (outside / rng.uniform(0.5, 6)).clip(0, 1) * (backdrop - grey)
    grey = retone(grey, rng)
    if chance(rng, 0.25):
        add_glints(grey, rng, centre.real + COLUMNS / 2, centre.imag + ROWS / 2, radius * rng.uniform(1, 2))

    towards = centre - CELL * offsets(ROWS // CELL, COLUMNS // CELL)
    nearness = np.exp(-0.5 * (abs(towards) / max(0.3 * radius, 0.55 * CELL)) ** 2)
    nearness *= (example.verdict != NO_EYE) / nearness.max()
    targets, weights = np.zeros((2, 4, *towards.shape), np.float32)
    targets[SCORE], weights[SCORE] = nearness, 1 / (1 + nearness.sum()) ** 0.5
    targets[OFFSET_X], targets[OFFSET_Y] = towards.real / radius, towards.imag / radius
    targets[LOG_RADIUS] = math.log(radius / CELL)
    weights[OFFSET_X:] = PLACE_WEIGHT * nearness * (nearness > 0.2) / max(nearness.sum(), 1)
    weights[LOG_RADIUS] *= 1.5 if example.sized else 0.15
    return Frame(capture(grey, rng, most_blur=2), targets, weights)


def frame_loss(outputs: list[Tensor], targets: Tensor, weights: Tensor) -> float:
    """Backpropagates the loss, and returns it."""
    cells, losses = outputs[0][:, :4].float(), torch.nn.functional
    score = losses.binary_cross_entropy_with_logits(cells[:, :1], targets[:, :1], reduction="none")
    place = losses.smooth_l1_loss(cells[:, 1:], targets[:, 1:], reduction="none", beta=0.03)
    loss = (torch.cat([score, place], 1) * weights).sum() / len(cells)
    torch.autograd.backward(loss)
    return float(loss.detach())
