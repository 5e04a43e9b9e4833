"""What the locator learns from: whole frames with the eye at any size, their targets, and its loss."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from irisfast._core.network import LOG_RADIUS, OFFSET_X, OFFSET_Y, SCORE
from irisfast.arrays import Bytes, Floats
from irisfast.models.network import CELL, FRAME_SHAPE
from irisfast.training.neural.cameras import capture, chance
from irisfast.training.neural.examples import Example
from irisfast.training.neural.shots import SMALL_RADIUS, shoot
from irisfast.training.neural.warps import offsets

PLACE_WEIGHT = 6


class Frame(NamedTuple):
    image: Floats
    targets: Floats  # for each cell's score, offset and log radius
    weights: Floats


def draw_frame(
    example: Example, rng: np.random.Generator, _progress: float, backdrops: Sequence[Bytes] = ()
) -> Frame:
    """A closed eye is a target too: the segmenter tells it from an open one."""
    shot = shoot(example, rng, backdrops)
    cells = CELL * offsets(FRAME_SHAPE[0] // CELL, FRAME_SHAPE[1] // CELL)
    targets, weights = np.zeros((2, 4, *cells.shape), np.float32)
    for place in shot.places:
        towards, radius = complex(place.x, place.y) - cells, place.rx
        nearness = np.exp(-0.5 * (abs(towards) / max(0.3 * radius, 0.55 * CELL)) ** 2)
        if nearness.max() < 0.1:  # the other eye of a face may be out of the frame
            continue
        nearness /= nearness.max()
        own = nearness > targets[SCORE]
        targets[SCORE, own], targets[LOG_RADIUS, own] = nearness[own], math.log(radius / CELL)
        targets[OFFSET_X, own], targets[OFFSET_Y, own] = (
            towards.real[own] / radius,
            towards.imag[own] / radius,
        )
        # An error of one pixel is many radii of a small iris, which is looked at again anyway.
        weight = PLACE_WEIGHT * min(radius / SMALL_RADIUS, 1) / nearness.sum()
        weights[OFFSET_X:, own] = (weight * nearness * (nearness > 0.2))[own]
    weights[SCORE] = 1 / (1 + targets[SCORE].sum()) ** 0.5
    weights[LOG_RADIUS] *= 1.5 if example.sized else 0.15
    image = capture(shot.grey, rng, most_blur=2)
    if (not shot.places or shot.places[0].rx < SMALL_RADIUS) and chance(rng, 0.5):
        # A large picture is standardised as a whole, so a part of it may be dark and flat.
        image = (rng.uniform(0.3, 1.2) * image + rng.normal(0, 0.6)).clip(-4, 4)
    return Frame(image, targets, weights)


def frame_loss(outputs: list[Tensor], targets: Tensor, weights: Tensor) -> float:
    """Backpropagates the loss, and returns it."""
    cells, losses = outputs[0][:, :4].float(), torch.nn.functional
    score = losses.binary_cross_entropy_with_logits(cells[:, :1], targets[:, :1], reduction="none")
    place = losses.smooth_l1_loss(cells[:, 1:], targets[:, 1:], reduction="none", beta=0.03)
    loss = (torch.cat([score, place], 1) * weights).sum() / len(cells)
    torch.autograd.backward(loss)
    return float(loss.detach())
