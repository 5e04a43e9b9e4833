"""Light mirrored by the cornea, the tear film and glasses. Each is an opacity of white."""

import numpy as np

from irisfast.arrays import Mask
from irisfast.synthetic.fields import Field, blend, bump, smooth_noise, soft_step, step
from irisfast.synthetic.layout import Layout, rotation
from irisfast.synthetic.scene import Scene

GLINT_LAG = 0.45  # share of the gaze shift by which the reflections stay behind the iris


def eye_reflections(scene: Scene, layout: Layout, in_limbus: Mask, rng: np.random.Generator) -> Field:
    """What the eyeball mirrors; the lids and lashes come in front of it."""
    sheen = np.zeros(layout.shape, np.float32)
    if scene.corneal_reflection > 0:
        for _ in range(rng.integers(1, 4)):
            _add_window(sheen, layout, scene.corneal_reflection * rng.uniform(0.3, 1), rng)
        sheen *= in_limbus

    lag = -GLINT_LAG * 2 * np.sin(scene.gaze) * np.exp(1j * scene.gaze_direction)
    if scene.glint_pattern == "ring":
        places = np.exp(2j * np.pi * np.arange(scene.glints) / max(scene.glints, 1))
        places += complex(*rng.normal(0, 0.25, 2))
    else:
        places = np.sqrt(rng.random(scene.glints)) * np.exp(2j * np.pi * rng.random(scene.glints))
    stretch = rng.uniform(1, 1.5)
    for place in lag + scene.glint_spread * places:
        _add_spot(sheen, layout, place, scene.glint_radius, stretch)

    along = rng.uniform(-1, 1) + rng.normal(0, 0.3, round(8 * scene.wetness)).astype(np.float32)
    for place in layout.x_at(along) + 1j * (layout.lower_y(along) - 0.03):
        _add_spot(sheen, layout, place, rng.uniform(0.008, 0.03), rng.uniform(1, 3))
    return sheen


def lens_glare(scene: Scene, layout: Layout, rng: np.random.Generator) -> Field:
    """Lamps and windows mirrored in front of the whole eye."""
    glare = np.zeros(layout.shape, np.float32)
    if scene.glare > 0:
        for _ in range(rng.integers(1, 4)):
            place = complex(rng.normal(0, 1.3), rng.normal(0, 0.9))
            _add_spot(glare, layout, place, scene.glare * rng.uniform(0.1, 0.45), rng.uniform(1, 1.6))
        _add_window(glare, layout, scene.glare * rng.uniform(0, 0.3), rng, size=3.5)
    return glare


def paint_frames(canvas: Field, layout: Layout, rng: np.random.Generator) -> Mask:
    """Draw the rim of a pair of glasses, and return what it hides."""
    x = (layout.x - layout.middle_x - rng.normal(0, 0.3)) / rng.uniform(3.4, 4.4)
    y = (layout.y - rng.uniform(-0.2, 0.8)) / rng.uniform(2.1, 3)
    squareness = rng.uniform(2, 4.5)
    from_rim = (np.abs(x) ** squareness + np.abs(y) ** squareness) ** (1 / squareness) - 1
    thickness = rng.uniform(0.02, 0.09)
    rim = step(thickness - np.abs(from_rim), 0.02)
    level = rng.uniform(5, 60) if rng.random() < 0.7 else rng.uniform(120, 250)
    canvas *= 1 - rng.uniform(0, 0.3) * bump(from_rim + 2 * thickness, 2 * thickness)
    blend(canvas, level + rng.uniform(0, 70) * bump(from_rim, 0.3 * thickness), rim)
    return rim > 0.5


def _add_spot(sheen: Field, layout: Layout, place: complex, radius: float, stretch: float) -> None:
    """A saturated spot with a faint halo."""
    place = complex(place)
    rows, columns = layout.window(place.real, place.imag, 4 * radius * stretch + 2 / layout.radius)
    distance = np.hypot((layout.x[:, columns] - place.real) / stretch, layout.y[rows] - place.imag)
    core = step(radius - distance, 0.3 * radius + 1 / layout.radius)
    blend(sheen[rows, columns], 1, np.maximum(core, 0.35 * bump(distance, 1.1 * radius)))


def _add_window(
    sheen: Field, layout: Layout, strength: float, rng: np.random.Generator, size: float = 1
) -> None:
    """A bent, unevenly lit rectangle."""
    centre_x, centre_y = (size * rng.normal(0, 0.35) for _ in range(2))
    half_width, half_height = (size * rng.uniform(0.06, 0.32) for _ in range(2))
    rows, columns = layout.window(centre_x, centre_y, 0.7 * size)
    x, y = layout.x[:, columns] - centre_x, layout.y[rows] - centre_y
    if x.size == 0 or y.size == 0:
        return
    (a, b), (c, d) = rotation(rng.normal(0, 0.25))
    u, v = a * x + b * y, c * x + d * y
    u += centre_x / size**2 * v * v
    inside = np.minimum(half_width - np.abs(u), half_height - np.abs(v))
    view = np.clip(0.8 + 0.3 * smooth_noise(rng, u.shape, 0.12 * size * layout.radius), 0, 1)
    blend(sheen[rows, columns], 1, strength * view * soft_step(inside, 0.04 * size))
