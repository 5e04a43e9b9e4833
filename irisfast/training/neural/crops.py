"""What the segmenter learns from: augmented crops, their targets, and the gradient of its loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from irisfast._core.network import GLINT_MAP, LASH_MAP, LIMBUS_MAP, MAPS, OPENING_MAP, PUPIL_MAP, VISIBLE_MAP
from irisfast.arrays import Doubles, Floats
from irisfast.models.network import CLOSED, CROP, CROP_REACH, OPEN
from irisfast.synthetic.camera import PAINTED_LIDS, PAINTED_SCLERA
from irisfast.training.neural.cameras import (
    add_glints,
    add_lashes,
    add_shade,
    blurred,
    capture,
    chance,
    noise,
    retone,
    spread_by,
    standardised,
)
from irisfast.training.neural.examples import TILE, TILE_RADIUS, Example
from irisfast.training.neural.warps import Positions, Viewpoint, bent, offsets, sample

HALF = CROP // 2
RADIUS = HALF / CROP_REACH  # of the iris in the crop
# Of open eyes, at the start of a run and at its end, that are shown much as their camera took them.
PLAIN_SHARES = 0.2, 0.6
BEND = 0.04  # in radii, at the limbus
IRIS_ON_TILE = 2 * TILE_RADIUS / TILE  # the tile runs from -1 to 1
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
    on_fine, on_half, in_frame = _positions(rng, plain, may_bend=not example.known[1])
    pupil, limbus = sample(example.outlines, on_half)
    if example.lids is not None and not plain and chance(rng, 0.4):
        upper, lower = rng.uniform(0, 0.55), rng.choice([0, rng.uniform(0, 0.25)])
        if chance(rng, 0.08):
            upper, verdict = 1 - lower, CLOSED
        on_fine, on_half = (_narrowed(grid, example.lids, upper, lower) for grid in (on_fine, on_half))
    grey, lashes, glints, cover_known = sample(example.fine, on_fine)
    visible, visible_known, opening, opening_known = sample(example.openings, on_half)

    if not plain and chance(rng, 0.85):
        if visible_known.any() and verdict == OPEN:
            _recolour(grey, rng, visible, pupil if example.known[0] else None)
            top = int((visible[:, HALF // 2] > 0.5).argmax())
            if top > 0 and chance(rng, 0.4):
                spoilt = (add_shade if chance(rng, 0.25) else add_lashes)(grey, rng, HALF, 2 * top, RADIUS)
                lashes = np.maximum(lashes, spoilt)
                cover_known = np.maximum(cover_known, spoilt * _doubled(visible - pupil))
        grey = retone(grey, rng)
        if chance(rng, 0.38):
            spoilt = add_glints(grey, rng, HALF, HALF, RADIUS)
            glints, cover_known = np.maximum(glints, spoilt), np.maximum(cover_known, spoilt)
    if example.lids is not None and chance(rng, 0.04):
        grey += (1 - _doubled(limbus)) * (PAINTED_SCLERA / 255 - grey)
        grey += (1 - _doubled(opening)) * (PAINTED_LIDS / 255 - grey)
    image = standardised(grey ** spread_by(rng, 1.2)) if plain else capture(grey, rng, most_blur=4)

    weights = np.empty((MAPS, HALF, HALF), np.float32)
    weights[PUPIL_MAP], weights[LIMBUS_MAP] = example.known
    weights[VISIBLE_MAP], weights[OPENING_MAP] = visible_known, opening_known
    weights[LASH_MAP] = weights[GLINT_MAP] = _in_cells(cover_known)
    weights[VISIBLE_MAP:] *= in_frame
    targets = np.concatenate([[pupil, limbus, visible, opening], _in_cells(lashes), _in_cells(glints)])
    return Crop(image, targets, weights * (verdict == OPEN), verdict)


def _positions(rng: np.random.Generator, plain: bool, may_bend: bool) -> tuple[Positions, Positions, Floats]:
    """Where on the tile the crop's pixels and cells lie, and which cells are within the frame."""
    viewpoint = Viewpoint.upright(rng) if plain else Viewpoint.random(rng)
    # The locator is a little off, and now and then far off.
    slip = 2.5 if chance(rng, 0.12) else 1
    pixel = IRIS_ON_TILE / RADIUS * float(np.exp(rng.normal(0, 0.05 * slip)))
    shift = complex(*rng.normal(0, 0.05 * slip * IRIS_ON_TILE, 2))
    framed = fine = offsets(CROP, CROP)
    if chance(rng, 0.25):
        low, high = (sign * complex(*_frame_margins(rng)) for sign in (-1, 1))
        framed = fine.real.clip(low.real, high.real) + 1j * fine.imag.clip(low.imag, high.imag)
    on_fine, on_half = (viewpoint(grid) * pixel + shift for grid in (framed, 2 * offsets(HALF, HALF)))
    # Sets with masks alone are small enough to be learnt by heart.
    if may_bend and chance(rng, 0.6):
        bend = rng.normal(0, BEND / IRIS_ON_TILE, 6).astype(np.float32).view(np.complex64)
        on_fine, on_half = bent(on_fine, bend), bent(on_half, bend)
    return on_fine, on_half, (framed == fine)[::2, ::2].astype(np.float32)


def _frame_margins(rng: np.random.Generator) -> Doubles:
    """From the crop's middle to a side of the frame, across and down. A few cut the iris."""
    return RADIUS * (rng.uniform(0.3, 1.2, 2) if chance(rng, 0.2) else rng.uniform((0.95, 0.7), 1.6))


def _narrowed(positions: Positions, lids: Doubles, upper_share: float, lower_share: float) -> Positions:
    """Slides the real lids over the iris, by shares of the gap between them."""
    columns = ((positions.real + 1) * (TILE / 2)).astype(np.intp)
    upper, lower = ((lids + 0.5) * (2 / TILE) - 1).astype(np.float32).take(columns, 1, mode="clip")
    gap, margin = np.maximum(lower - upper, 0), 0.04 * IRIS_ON_TILE  # the margin keeps the lid's edge
    down, up, y = float(upper_share) * gap, float(lower_share) * gap, positions.imag
    moved = positions.copy()
    moved.imag = np.where(y < upper + down + margin, y - down, np.where(y > lower - up - margin, y + up, y))
    return moved


def _recolour(grey: Floats, rng: np.random.Generator, visible: Floats, pupil: Floats | None) -> None:
    """Darker or lighter irises, fainter pupils and blotchy skin, in place."""
    if chance(rng, 0.2):
        grey *= 1 + (rng.uniform(0.4, 1.15) - 1) * _doubled(blurred(visible))
    if chance(rng, 0.15):
        grey *= 1 + rng.uniform(0, 0.12) * noise(rng, grey.shape, int(rng.integers(1, 4))) * (
            1 - _doubled(visible)
        )
    if pupil is not None and chance(rng, 0.2):
        hole = _doubled(pupil * visible)
        ring = _doubled(visible) - hole
        gap = np.vdot(grey, ring) / (ring.sum() + 1) - np.vdot(grey, hole) / (hole.sum() + 1)
        grey += rng.uniform(0, 0.75) * gap * hole
    if chance(rng, 0.3):
        grey *= rng.uniform(0.35, 1)  # so that false glints outshine the rest, as on dim cameras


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
