"""What the segmenter learns from: augmented crops, their targets, and the gradient of its loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from irisfast._core.network import GLINT_MAP, LASH_MAP, LIMBUS_MAP, MAPS, OPENING_MAP, PUPIL_MAP, VISIBLE_MAP
from irisfast.arrays import Floats
from irisfast.models.network import CLOSED, CROP, CROP_REACH, OPEN
from irisfast.shapes import Ellipse
from irisfast.synthetic.camera import PAINTED_LIDS, PAINTED_SCLERA
from irisfast.training.neural import faults
from irisfast.training.neural.cameras import (
    add_glints,
    add_lashes,
    add_shade,
    blurred,
    capture,
    chance,
    reexpose,
    retone,
    spread_by,
    standardised,
)
from irisfast.training.neural.examples import IRIS_ON_TILE, Example
from irisfast.training.neural.warps import Positions, Viewpoint, bent, depth_in, offsets, sample

HALF = CROP // 2
RADIUS = HALF / CROP_REACH  # of the iris in the crop
# Of open eyes, at the start of a run and at its end, that are shown much as their camera took them.
PLAIN_SHARES = 0.2, 0.7
BEND = 0.04  # in radii, at the limbus
SLIP = 0.055  # the usual error of the crop's place and size, in radii
MAP_WEIGHTS = torch.tensor([1.5, 1, 2, 0.4] + [0.5] * 4 + [0.35] * 4)[:, None, None]
SURE_WEIGHT, DOUBT_WEIGHT = 0.2, 4.8
VERDICT_WEIGHT = 0.03
AGREEMENT_WEIGHT = 0.3


class Crop(NamedTuple):
    image: Floats
    targets: Floats  # for the segmenter's 12 map channels
    weights: Floats
    verdict: int


def draw_crop(example: Example, rng: np.random.Generator, progress: float) -> Crop:
    verdict = example.verdict
    plain = verdict == OPEN and chance(rng, float(np.interp(progress**2, (0, 1), PLAIN_SHARES)))
    on_fine, on_half, in_frame, pixel = _positions(rng, plain, may_bend=example.limbus_trust < 1)
    moved_fine, moved_half = on_fine, on_half
    if example.lids is not None and not plain and chance(rng, 0.35):
        upper, lower, shut = faults.draw_closure(rng, example.lids)
        moved_fine, moved_half = (
            faults.narrowed(grid, example.lids, upper, lower) for grid in (on_fine, on_half)
        )
        verdict = CLOSED if shut else verdict
    grey, lashes, glints, cover_known = sample(example.fine, moved_fine)
    visible, visible_known, opening, opening_known = sample(example.openings, moved_half)

    def disc(ellipse: Ellipse | None) -> Floats:
        return (
            (depth_in(ellipse, on_half) / (2 * pixel) + 0.5).clip(0, 1) if ellipse else np.zeros_like(visible)
        )

    pupil, limbus = disc(example.pupil), disc(example.limbus)
    if not plain and chance(rng, 0.88):
        if example.has_mask and verdict == OPEN:
            shown = _doubled(visible)
            if in_frame.min() == 0:  # past its edge the picture only repeats
                (shown,) = sample(example.openings[:1], moved_fine)
            canvas = faults.Canvas(grey, on_fine, pixel, shown, example.pupil, example.rough_limbus)
            faults.alter(canvas, rng)
            if canvas.pupil is not example.pupil:
                pupil = disc(canvas.pupil)
                cover_known *= 1 - _doubled(pupil)
            if canvas.glints is not None:
                spoilt = canvas.glints * canvas.ring()
                glints, cover_known = np.maximum(glints, spoilt), np.maximum(cover_known, spoilt)
            top = int((visible[:, HALF // 2] > 0.5).argmax())
            if top > 0 and chance(rng, 0.35):
                spoilt = (add_shade if chance(rng, 0.25) else add_lashes)(grey, rng, HALF, 2 * top, RADIUS)
                lashes = np.maximum(lashes, spoilt)
                cover_known = np.maximum(cover_known, spoilt * _doubled(visible - pupil))
        elif chance(rng, 0.3):
            reexpose(grey, rng)
            cover_known *= grey < faults.BURNT
        grey = retone(grey, rng)
        if chance(rng, 0.33):
            spoilt = add_glints(grey, rng, HALF, HALF, RADIUS)
            glints, cover_known = np.maximum(glints, spoilt), np.maximum(cover_known, spoilt)
    if example.limbus and example.lids is not None and opening_known.min() > 0.5 and chance(rng, 0.04):
        grey += (1 - _doubled(limbus)) * (PAINTED_SCLERA / 255 - grey)
        grey += (1 - _doubled(opening)) * (PAINTED_LIDS / 255 - grey)
    image = standardised(grey ** spread_by(rng, 1.2)) if plain else capture(grey, rng, most_blur=4)

    weights = np.empty((MAPS, HALF, HALF), np.float32)
    weights[PUPIL_MAP], weights[LIMBUS_MAP] = bool(example.pupil), example.limbus_trust
    weights[VISIBLE_MAP], weights[OPENING_MAP] = visible_known, opening_known
    weights[LASH_MAP] = weights[GLINT_MAP] = _in_cells(cover_known)
    weights[VISIBLE_MAP:] *= in_frame
    if verdict != OPEN:
        weights[:] = 0
    targets = np.concatenate([[pupil, limbus, visible, opening], _in_cells(lashes), _in_cells(glints)])
    return Crop(image, targets, weights, verdict)


def _positions(
    rng: np.random.Generator, plain: bool, may_bend: bool
) -> tuple[Positions, Positions, Floats, float]:
    """Where on the tile the crop's pixels and cells lie, which cells are in the frame, and a pixel's side."""
    viewpoint = Viewpoint.upright(rng) if plain else Viewpoint.random(rng)
    # The locator is a little off, and now and then far off.
    slip = SLIP * (1 if plain else float(rng.choice([1, 2.2, 4], p=[0.83, 0.12, 0.05])))
    pixel = IRIS_ON_TILE / RADIUS * float(np.exp(rng.normal(0, slip)))
    shift = complex(*rng.normal(0, min(slip, 2.5 * SLIP) * IRIS_ON_TILE, 2))
    framed = fine = offsets(CROP, CROP)
    if chance(rng, 0.15 if plain else 0.3):
        (left, top), (right, bottom) = _frame_margins(rng, plain)
        framed = np.empty_like(fine)
        framed.real, framed.imag = fine.real.clip(-left, right), fine.imag.clip(-top, bottom)
    on_fine, on_half = (viewpoint(grid) * pixel + shift for grid in (framed, 2 * offsets(HALF, HALF)))
    # Sets with masks alone are small enough to be learnt by heart.
    if may_bend and chance(rng, 0.6):
        bend = rng.normal(0, BEND / IRIS_ON_TILE, 6).astype(np.float32).view(np.complex64)
        on_fine, on_half = bent(on_fine, bend), bent(on_half, bend)
    return on_fine, on_half, (framed[::2, ::2] == fine[::2, ::2]).astype(np.float32), pixel


def _frame_margins(rng: np.random.Generator, plain: bool) -> list[list[float]]:
    """From the crop's middle to the left and top of the frame, and to its right and bottom."""
    margins = rng.uniform((0.95, 0.7), 1.6, (2, 2))
    if not plain and chance(rng, 0.25):
        margins = rng.uniform(0.65, 1.1, (2, 2))
    elif not plain and chance(rng, 0.45):
        margins[rng.integers(2), int(chance(rng, 0.35))] = rng.uniform(-0.15, 0.7)
    return [[RADIUS * margin for margin in pair] for pair in margins.tolist()]


def _doubled(plane: Floats) -> Floats:
    return blurred(plane.repeat(2, 0).repeat(2, 1))


def _in_cells(plane: Floats) -> Floats:
    return plane.reshape(HALF, 2, HALF, 2).transpose(1, 3, 0, 2).reshape(4, HALF, HALF)


def crop_loss(outputs: list[Tensor], targets: Tensor, weights: Tensor, verdicts: Tensor) -> float:
    """Backpropagates the loss, and returns the maps' mean error.

    The gradient of the maps' cross-entropy is written out, at a third of the cost of autograd.
    """
    verdict, maps = outputs
    verdict_loss = torch.nn.functional.cross_entropy(verdict[:, :3].float().mean((2, 3)), verdicts)
    with torch.no_grad():
        chances = maps[:, :MAPS].to(torch.float32, memory_format=torch.contiguous_format).sigmoid_()
        error = (chances - targets).mul_(weights)
        mean_error = float(error[:, :4].abs().mean())

        # Labellers' slips are large, sure errors, so the masks learn most from their doubtful pixels.
        for maps_of_mask in (VISIBLE_MAP, OPENING_MAP, LASH_MAP):
            doubt = chances[:, maps_of_mask] * (1 - chances[:, maps_of_mask])
            error[:, maps_of_mask] *= doubt.mul_(DOUBT_WEIGHT).add_(SURE_WEIGHT)

        # Visible iris is limbus times opening, so a mask teaches both. The reverse has no truth to
        # hold the opening, and over a long run the lids would come to count as iris.
        limbus, opening = chances[:, LIMBUS_MAP], chances[:, OPENING_MAP]
        both, lacks_limbus = limbus * opening, weights[:, VISIBLE_MAP] * (1 - weights[:, LIMBUS_MAP])
        pull = AGREEMENT_WEIGHT * lacks_limbus * (both - targets[:, VISIBLE_MAP]) / (1.001 - both)
        # Under a lid that is only likely, the pull would wear the hidden limbus away.
        error[:, LIMBUS_MAP] += pull * (1 - limbus) * ((pull < 0) | (opening > 0.8))
        error[:, OPENING_MAP] += pull * (1 - opening)

        gradient = torch.zeros_like(maps)
        gradient[:, :MAPS] = error.mul_(MAP_WEIGHTS / (len(maps) * HALF**2))
    torch.autograd.backward([maps, VERDICT_WEIGHT * verdict_loss], [gradient, torch.ones(())])
    return mean_error
