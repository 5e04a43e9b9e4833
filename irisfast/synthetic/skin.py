"""The lids and the face around them."""

import math

import numpy as np

from irisfast.synthetic.fields import Field, blend, bump, enlarge, pigment, smooth_noise, soft_step
from irisfast.synthetic.hair import LOWER_LID_THICKNESS, UPPER_RIM
from irisfast.synthetic.layout import Layout
from irisfast.synthetic.scene import Scene

MAKE_UP = 0.8  # a lid line darker than this is drawn on the lower lid too
RELIEF_STREAM = 7  # of the scene's seed


def paint_skin(scene: Scene, layout: Layout, mottle: Field, pores: Field, rng: np.random.Generator) -> Field:
    shade = 1 + scene.skin_texture * (0.07 * mottle + 0.05 * pores)
    shade *= _upper_folds(scene, layout, mottle, rng)
    shade *= _lower_folds(scene, layout, mottle, rng)
    shade *= 1 + 0.25 * scene.uneven_light * smooth_noise(rng, layout.shape, 1.8 * layout.radius)
    if scene.relief or scene.lid_margin:
        shade *= _relief(scene, layout, np.random.default_rng([scene.seed, RELIEF_STREAM]))
    canvas = pigment(scene.skin_level, scene.skin_tint, scene.colour) * shade

    # The tear duct draws the inner corner out beyond the lids' curves.
    corner = np.full((1, 1), scene.nose_side, np.float32)
    x, y = layout.x_at(corner).item(), layout.lower_y(corner).item()
    rows, columns = layout.window(x, y, 1.2)
    duct = bump(layout.x[:, columns] - x, 0.3) * bump(layout.y[rows] - y, 0.12)
    canvas[:, rows, columns] *= 1 - rng.uniform(0.1, 0.5) * duct

    blend(canvas, min(scene.hair_level, scene.skin_level), _lid_lines(scene, layout, pores))
    return canvas


def _upper_folds(scene: Scene, layout: Layout, mottle: Field, rng: np.random.Generator) -> Field:
    """The crease, the hollow of the socket and the shade of the brow."""
    within = soft_step(1.15 - np.abs(layout.along), 0.5)
    arch = np.minimum(layout.socket_y(layout.along) - 0.25, layout.upper_y(layout.along))
    lean = rng.normal(0, 0.1) * layout.along
    from_crease = arch - scene.crease_height * (1 + lean) + 0.15 - layout.y + 0.008 * mottle
    crease = 0.6 * bump(from_crease, rng.uniform(0.025, 0.08)) + 0.45 * bump(from_crease, 0.35)
    crease += rng.uniform(0, 0.3) * bump(from_crease - rng.uniform(0.12, 0.4), 0.035)
    from_brow = layout.socket_y(0.8 * layout.along) - scene.brow_height - 0.15 - layout.y
    brow = bump(from_brow, 0.42) * (0.55 * scene.brow * soft_step(1.4 - np.abs(layout.along), 0.5))
    shade: Field = (1 - crease * (scene.crease * within)) * (1 - brow)
    return shade


def _lower_folds(scene: Scene, layout: Layout, mottle: Field, rng: np.random.Generator) -> Field:
    """The wet margin of the lower lid, the lash line under it, and the bag under that."""
    within = soft_step(1 - np.abs(layout.along), 0.3)
    margin = rng.uniform(-0.12, 0.2) * bump(layout.below - LOWER_LID_THICKNESS / 2, 0.06)
    lash_line = rng.uniform(0.03, 0.25) * bump(layout.below - 1.5 * LOWER_LID_THICKNESS, 0.12)
    from_bag = layout.below - rng.uniform(0.55, 1.1) + 0.02 * mottle
    bag = scene.crease * rng.uniform(0, 0.45) * bump(from_bag, rng.uniform(0.04, 0.25))
    wrinkles = np.sin(layout.below * rng.uniform(25, 60) + 0.9 * mottle) * bump(from_bag, 0.45)
    tear_line = rng.uniform(0, 0.3) * bump(layout.below, 0.025)
    relief: Field = margin - lash_line - bag - tear_line + 0.04 * scene.skin_texture * wrinkles
    return 1 + within * relief


def _relief(scene: Scene, layout: Layout, rng: np.random.Generator) -> Field:
    """The bulge of the lids over the eyeball, the hollow by the nose, fine wrinkles, and the lids' rims."""
    shape, radius = layout.shape, layout.radius
    light = 0.1 * smooth_noise(rng, shape, 1.4 * radius) + 0.04 * smooth_noise(rng, shape, 0.55 * radius)
    light += rng.normal(-0.1, 0.2) * bump(layout.along * scene.nose_side - rng.uniform(0.9, 1.4), 0.4)
    light += rng.normal(0, 0.15) * bump(layout.above - 0.3, 0.45) * bump(layout.along, 0.9)
    # Skin is creased along the lids, so its grain is longer than it is high.
    grain = enlarge(
        rng.standard_normal(
            (math.ceil(shape[0] / max(0.04 * radius, 1.5)), 2 + int(shape[1] / radius * 3)), np.float32
        ),
        shape,
    )
    light += rng.uniform(0, 0.035) * grain
    within = soft_step(1 - np.abs(layout.along), 0.3)
    width = rng.uniform(0.04, 0.11)
    rims = rng.normal(-0.04, 0.16) * bump(layout.below - width, width) + rng.normal(-0.1, 0.2) * bump(
        layout.above - width / 2, width / 2
    )
    shade: Field = np.exp(scene.relief * light + scene.lid_margin * within * rims)
    return shade


def _lid_lines(scene: Scene, layout: Layout, pores: Field) -> Field:
    """Opacity of the dark line that the lash roots, or make-up, draw along the lids."""
    within = soft_step(1.02 - np.abs(layout.along), 0.15)
    thickness = scene.lid_line_width + 0.3 / layout.radius
    line = bump(layout.above - 0.4 * thickness - 0.7 * UPPER_RIM * scene.lid_margin, thickness) * (
        1 + 0.15 * pores
    )
    if scene.lid_line > MAKE_UP:
        line += 0.8 * bump(layout.below - LOWER_LID_THICKNESS, 0.7 * thickness)
    line += 0.4 * bump(layout.above - 0.12, 0.45 * scene.lash_length + 0.01)
    temporal = 1 - 0.25 * scene.nose_side * layout.along
    return np.clip(line * (scene.lid_line * within * temporal), 0, 1)
