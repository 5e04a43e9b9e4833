"""Lashes, the brow and stray hairs."""

import numpy as np

from irisfast.synthetic.fields import Field
from irisfast.synthetic.layout import Layout
from irisfast.synthetic.scene import Scene
from irisfast.synthetic.strokes import Strokes

BROW_HAIRS = 260
LOWER_LID_THICKNESS = 0.14
UPPER_RIM, LOWER_RIM = 0.13, 0.2  # the most that a lid's rim adds between the eyeball and the lashes


def hair_coverage(scene: Scene, layout: Layout, rng: np.random.Generator) -> Field:
    strokes = Strokes(layout)
    _add_brow(strokes, scene, layout, rng)
    _add_lower_lashes(strokes, scene, layout, rng)
    _add_upper_lashes(strokes, scene, layout, rng)
    _add_stray_hairs(strokes, scene, rng)
    return strokes.coverage()


def _spaced(rng: np.random.Generator, first: float, last: float, count: int) -> Field:
    """Places along a lid, irregular but without bald stretches."""
    slots = (np.arange(count) + rng.uniform(-1, 2, count)) / max(count, 1)
    return (first + (last - first) * slots).astype(np.float32)


def _add_upper_lashes(strokes: Strokes, scene: Scene, layout: Layout, rng: np.random.Generator) -> None:
    count = scene.lashes
    along = _spaced(rng, -0.85, 0.98, count) * -scene.nose_side
    roots = layout.x_at(along) + 1j * (
        layout.upper_y(along) - UPPER_RIM * scene.lid_margin - rng.uniform(0, 0.1, count)
    )
    length = scene.lash_length * rng.uniform(0.45, 1.2, count) * (1 - 0.35 * along**2)
    # Neighbours lean together, so that the tips gather in tufts.
    tufts = 0.22 * np.sin(along * rng.uniform(20, 45)) + rng.normal(0, 0.16, count)
    sideways = 0.9 * along - scene.nose_side * (rng.uniform(0, 0.45) + scene.lash_lean) + tufts
    droop = np.clip(scene.lash_droop + scene.closure + rng.normal(0, 0.13, count), 0, 1)
    turn = np.exp(1j * scene.roll) * length
    bends = roots + turn * (0.45 * sideways + 1j * (0.75 * droop - 0.08))
    tips = roots + turn * (0.8 * sideways + 1j * np.sin(np.pi * (droop**0.8 - 0.5)))
    strokes.add(roots, bends, tips, scene.lash_width, rng.uniform(0.7, 1, count))


def _add_lower_lashes(strokes: Strokes, scene: Scene, layout: Layout, rng: np.random.Generator) -> None:
    count = scene.lashes // 3
    along = _spaced(rng, -0.7, 0.95, count) * -scene.nose_side
    depth = LOWER_LID_THICKNESS + LOWER_RIM * scene.lid_margin + rng.uniform(0, 0.08, count)
    roots = layout.x_at(along) + 1j * (layout.lower_y(along) + depth)
    turn = np.exp(1j * scene.roll) * scene.lash_length * rng.uniform(0.25, 0.7, count)
    sideways = 0.8 * along + rng.normal(0, 0.3, count)
    bends, tips = roots + turn * (0.6 * sideways + 0.3j), roots + turn * (0.8 * sideways + 1j)
    strokes.add(roots, bends, tips, 0.8 * scene.lash_width, rng.uniform(0.4, 0.9, count))


def _add_brow(strokes: Strokes, scene: Scene, layout: Layout, rng: np.random.Generator) -> None:
    count = round(BROW_HAIRS * scene.brow)
    along = rng.uniform(-1.25, 1.25, count).astype(np.float32)
    height = scene.brow_height + rng.normal(0, 0.22, count)
    roots = layout.x_at(along) + 1j * (layout.socket_y(0.8 * along) - height)
    rise = 0.3 + 0.5 * scene.nose_side * along + rng.normal(0, 0.2, count)
    turn = np.exp(1j * scene.roll) * rng.uniform(0.3, 0.8, count)
    bends = roots + turn * (-0.4 * scene.nose_side - 0.6j * rise)
    tips = roots + turn * (-scene.nose_side - 0.7j * rise)
    strokes.add(roots, bends, tips, 1.2 * scene.lash_width, rng.uniform(0.5, 1, count))


def _add_stray_hairs(strokes: Strokes, scene: Scene, rng: np.random.Generator) -> None:
    count = scene.stray_hairs
    roots = rng.uniform(-4, 4) + rng.normal(0, 0.6, count) - 5j
    tips = roots + rng.normal(0, 1.5) + rng.normal(0, 0.5, count) + 1j * rng.uniform(2, 6, count)
    bends = (roots + tips) / 2 + rng.normal(0, 0.7, count)
    strokes.add(roots, bends, tips, scene.lash_width, rng.uniform(0.6, 1, count))
