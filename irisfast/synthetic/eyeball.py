"""The sclera, iris and pupil, as they would look with the lids taken away."""

import numpy as np

from irisfast.arrays import Mask
from irisfast.synthetic.fields import Field, blend, bump, pigment, smooth_noise, soft_step, step
from irisfast.synthetic.iris_pattern import iris_pattern
from irisfast.synthetic.layout import Layout
from irisfast.synthetic.scene import Scene
from irisfast.synthetic.strokes import Strokes

SCLERA_TINT = (1.04, 0.98, 0.96)
BLOOD_TINT = (1.15, 0.62, 0.6)
VEINS = 36
DETAIL_STREAM = 6  # of the scene's seed; the renderer has those before it


def paint_eyeball(
    scene: Scene, layout: Layout, mottle: Field, rng: np.random.Generator
) -> tuple[Field, Mask, Mask]:
    """The canvas, and the pixels inside the limbus and inside the pupil."""
    canvas = _sclera(scene, layout, mottle, rng)
    in_limbus, in_pupil = np.zeros((2, *layout.shape), bool)
    rows, columns = layout.window(0, 0, max(1, scene.iris_aspect) + 2 * scene.limbus_softness + 0.1)
    x, y = layout.x[:, columns], layout.y[rows]
    u, v = layout.pupil.coordinates(x, y)
    from_pupil = (np.sqrt(u * u + v * v) - 1) * scene.dilation
    p, q = layout.limbus.coordinates(x, y)
    to_limbus = 1 - np.sqrt(p * p + q * q)
    in_limbus[rows, columns], in_pupil[rows, columns] = to_limbus > 0, from_pupil < 0

    detail = np.random.default_rng([scene.seed, DETAIL_STREAM])
    if scene.pupil_wobble:
        from_pupil = from_pupil + 0.5 * scene.pupil_wobble * smooth_noise(
            detail, u.shape, 0.2 * layout.radius
        )
    pattern = iris_pattern(scene)
    outwards = np.clip(from_pupil / np.maximum(from_pupil + to_limbus, 1e-3), 0, 1)
    ring = np.rint(outwards * (pattern.shape[0] - 1)).astype(np.intp)
    spoke = ((np.arctan2(v, u) / (2 * np.pi) + 1) * pattern.shape[1]).astype(np.intp)
    side_light = 1 + scene.uneven_light * (rng.normal(0, 0.2) * x + rng.uniform(0, 0.35) * y)
    iris = pigment(scene.iris_level, scene.iris_tint, scene.colour) * (
        pattern[ring, spoke % pattern.shape[1]] * side_light
    )
    pixel = 1 / layout.radius
    pupil = pigment(scene.pupil_level, scene.pupil_tint, scene.colour)
    if scene.pupil_clouds:
        clouds = smooth_noise(detail, u.shape, detail.uniform(0.1, 0.5) * layout.radius)
        pupil = pupil * (
            1 + scene.pupil_clouds * (0.15 * clouds - detail.uniform(-0.1, 0.4) * (u * u + v * v))
        )
    blend(iris, pupil, step(-from_pupil, 1.2 * pixel))
    if scene.veil:
        room = smooth_noise(detail, u.shape, detail.uniform(0.25, 0.9) * layout.radius) + y
        mirrored = soft_step(room - detail.uniform(0, 1), detail.uniform(0.5, 3))
        if scene.silhouette:
            mirrored = (mirrored + detail.uniform(0.2, 1)) * _beside_silhouette(scene, x, y, room - y, detail)
            past_shade = -layout.above[rows, columns] - detail.uniform(0, 0.5)
            mirrored *= soft_step(past_shade, detail.uniform(0.1, 0.5))
        iris += scene.veil * scene.skin_level * mirrored
    past_white = to_limbus - scene.limbus_overlap * np.clip(0.3 - y, 0, 1)
    blend(canvas[:, rows, columns], iris, soft_step(past_white, scene.limbus_softness + pixel))

    if scene.relief:
        canvas *= np.exp(0.06 * scene.relief * smooth_noise(detail, layout.shape, 0.7 * layout.radius))
        canvas *= np.exp(scene.relief * detail.normal(0, 0.12) * np.tanh(layout.x / 2))
    off_centre = np.minimum(np.square(layout.along + rng.normal(0, 0.15)), 1)
    canvas *= 1 - rng.uniform(0.1, 0.45) * off_centre
    # The upper lid shades the eyeball far more than the lower one.
    upper = bump(layout.above, rng.uniform(0.15, 0.5))
    canvas *= 1 - scene.lid_shadow * (upper + 0.35 * bump(layout.below, 0.08))
    return canvas, in_limbus, in_pupil


def _beside_silhouette(scene: Scene, x: Field, y: Field, ripple: Field, rng: np.random.Generator) -> Field:
    """Zero where the cornea mirrors the camera or its holder: a dark patch that is no pupil."""
    across, down = x - rng.normal(0, 0.15), (y - rng.normal(-0.05, 0.2)) * rng.uniform(0.6, 1.3)
    distance = np.hypot(across, down) + rng.uniform(0.02, 0.1) * ripple
    return soft_step(distance - scene.silhouette, rng.uniform(0.12, 0.6))


def _sclera(scene: Scene, layout: Layout, mottle: Field, rng: np.random.Generator) -> Field:
    canvas = pigment(scene.sclera_level, SCLERA_TINT, scene.colour) * (1 + 0.05 * scene.skin_texture * mottle)
    blood = pigment(0.65 * scene.sclera_level, BLOOD_TINT, scene.colour)
    if scene.veins > 0:
        blend(canvas, blood, scene.veins * _veins(layout, rng))
    caruncle = soft_step(layout.along * scene.nose_side - rng.uniform(0.78, 0.92), 0.1)
    flesh = pigment(rng.uniform(0.75, 1.2) * scene.skin_level, BLOOD_TINT, scene.colour)
    blend(canvas, flesh, 0.85 * caruncle)
    return canvas


def _veins(layout: Layout, rng: np.random.Generator) -> Field:
    def scatter(spread: float) -> np.ndarray:
        return rng.normal(0, spread, 2 * VEINS).view(complex)

    roots = rng.choice([-1, 1], VEINS) * rng.uniform(1.4, 2.6, VEINS) + scatter(0.4)
    tips = 0.65 * roots + scatter(0.2)
    strokes = Strokes(layout)
    strokes.add(roots, (roots + tips) / 2 + scatter(0.2), tips, 0.014, rng.uniform(0.3, 1, VEINS))
    return strokes.coverage()
