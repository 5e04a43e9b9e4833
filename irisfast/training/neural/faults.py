"""Turns a picture of an ordinary eye into one of a hard kind, and keeps its truth in step."""

from dataclasses import dataclass, replace

import numpy as np

from irisfast.arrays import Doubles, Floats
from irisfast.shapes import Ellipse
from irisfast.training.neural.cameras import blurred, chance, noise, spread_by
from irisfast.training.neural.examples import IRIS_ON_TILE, TILE, TILE_RADIUS
from irisfast.training.neural.warps import Positions, depth_in

WIDEST_PUPIL = 0.9  # of the iris
LOWEST_LID, HIGHEST_LID = 0.05, 0.5  # where the upper and the lower lid stop, in radii below the centre
BURNT = 0.97  # a grey from which no pattern is left


@dataclass
class Canvas:
    """A picture that is being altered. Ellipses are in the tile's units, as `positions` are."""

    grey: Floats
    positions: Positions
    pixel: float  # the side of one, in those units
    visible: Floats  # iris and pupil between the lids
    pupil: Ellipse | None
    limbus: Ellipse
    glints: Floats | None = None  # those that were added

    def inside(self, ellipse: Ellipse, softness: float = 1) -> Floats:
        """The visible part of an ellipse, with an edge that is `softness` pixels wide."""
        disc: Floats = (depth_in(ellipse, self.positions) / (softness * self.pixel) + 0.5).clip(0, 1)
        return disc * self.visible

    def ring(self) -> Floats:
        return self.visible - self.inside(self.pupil) if self.pupil else self.visible

    def level(self, where: Floats, percent: float = 50) -> float:
        greys = self.grey[::2, ::2][where[::2, ::2] > 0.5]
        rank = int(len(greys) * percent / 100)
        return float(np.partition(greys, rank)[rank]) if len(greys) else float(self.grey.mean())

    def spoil(self, where: Floats) -> None:
        self.glints = where if self.glints is None else np.maximum(self.glints, where)


def alter(canvas: Canvas, rng: np.random.Generator) -> None:
    """Applies each fault by chance, in place."""
    if canvas.pupil:
        # A pupil that cannot be told from its iris is best taken to have its usual size.
        wide = chance(rng, 0.16) and canvas.level(canvas.inside(canvas.pupil)) < 0.7 * canvas.level(
            canvas.ring()
        )
        if wide:
            _widen_pupil(canvas, rng)
        if chance(rng, 0.25 if wide else 0.09):
            _lighten_pupil(canvas, rng)
        elif not wide and chance(rng, 0.15):
            _fade_pupil(canvas, rng)
    if chance(rng, 0.16):
        canvas.grey *= 1 + (rng.uniform(0.35, 1.15) - 1) * blurred(canvas.visible)
    elif chance(rng, 0.13):
        _fade_limbus(canvas, rng)
    if chance(rng, 0.12):
        grain = noise(rng, canvas.grey.shape, int(rng.integers(1, 4)))
        canvas.grey *= 1 + rng.uniform(0, 0.12) * grain * (1 - canvas.visible)  # blotchy skin
    if chance(rng, 0.08):
        _add_glare(canvas, rng)
    if chance(rng, 0.11):
        _overexpose(canvas, rng)
    elif chance(rng, 0.25):
        canvas.grey *= rng.uniform(0.35, 1)  # so that false glints outshine the rest, as on dim cameras


def _softness(canvas: Canvas, rng: np.random.Generator) -> float:
    return max(1, 0.035 * spread_by(rng, 2.2) * IRIS_ON_TILE / canvas.pixel)


def _paint(canvas: Canvas, rng: np.random.Generator, cover: Floats, paint: Floats | float) -> None:
    """Mostly leaves the glints as they are."""
    if chance(rng, 0.8):
        cover = cover * ((rng.uniform(0.9, 0.99) - canvas.grey) * 20).clip(0, 1)
    canvas.grey += cover * (paint - canvas.grey)


def _widen_pupil(canvas: Canvas, rng: np.random.Generator) -> None:
    pupil, limbus = canvas.pupil, canvas.limbus
    assert pupil is not None
    least = (pupil.distance(limbus) - limbus.radius + 2 * max(pupil.rx, pupil.ry)) / limbus.radius
    if least >= WIDEST_PUPIL:
        return
    share = WIDEST_PUPIL - (WIDEST_PUPIL - max(least, 0.5)) * rng.random() ** 1.2
    black = canvas.level(canvas.inside(pupil), rng.uniform(15, 45))
    dx, dy = rng.normal(0, 0.08 * (1 - share) * limbus.radius, 2).tolist()
    canvas.pupil = replace(
        limbus, x=limbus.x + dx, y=limbus.y + dy, rx=share * limbus.rx, ry=share * limbus.ry
    )
    paint = np.minimum(canvas.grey, black) if chance(rng, 0.5) else black
    _paint(canvas, rng, canvas.inside(canvas.pupil, _softness(canvas, rng)), paint)


def _lighten_pupil(canvas: Canvas, rng: np.random.Generator) -> None:
    assert canvas.pupil is not None
    ring = canvas.ring()
    if chance(rng, 0.35):
        canvas.grey *= 1 - rng.uniform(0.2, 0.6) * ring
    iris = canvas.level(ring)
    level = iris + rng.uniform(0.15, 1) * max(1 - iris, 0.1)
    clouds = rng.choice([0, rng.uniform(0, 0.3)]) * noise(rng, ring.shape, int(rng.integers(2, 5)))
    paint = (level + (level - iris) * clouds).astype(np.float32)
    _paint(canvas, rng, canvas.inside(canvas.pupil, _softness(canvas, rng)), paint)


def _fade_pupil(canvas: Canvas, rng: np.random.Generator) -> None:
    assert canvas.pupil is not None
    hole = canvas.inside(canvas.pupil, 2)
    canvas.grey += rng.uniform(0, 0.75) * (canvas.level(canvas.visible - hole) - canvas.level(hole)) * hole


def _fade_limbus(canvas: Canvas, rng: np.random.Generator) -> None:
    """Flattens all that is brighter than the iris, or lifts the iris towards its surroundings."""
    ring, grey = canvas.ring(), canvas.grey
    iris = canvas.level(ring, rng.uniform(35, 75))
    if chance(rng, 0.6):
        grey -= (1 - 0.15 * spread_by(rng, 3)) * np.maximum(grey - iris, 0)
    else:
        gain = canvas.level(1 - canvas.visible) / (iris + 0.01)
        grey *= 1 + rng.uniform(0.3, 0.8) * min(max(gain - 1, 0), 1.5) * blurred(ring, 2)


def _add_glare(canvas: Canvas, rng: np.random.Generator) -> None:
    limbus = canvas.limbus
    x, y = rng.normal((limbus.x, limbus.y), 0.45 * limbus.radius).tolist()
    size = limbus.radius * rng.uniform(0.15, 0.42)
    spot = Ellipse(x, y, size * rng.uniform(1, 1.7), size, rng.normal(0, 0.7))
    edge = max(limbus.radius * rng.uniform(0.04, 0.3), canvas.pixel)
    light = (depth_in(spot, canvas.positions) / edge + 0.5).clip(0, 1)
    light = light * light * (3 - 2 * light) * rng.uniform(0.4, 1.3)
    np.minimum(canvas.grey + light, 1, out=canvas.grey)
    canvas.spoil((8 * light - 1).clip(0, 1))


def _overexpose(canvas: Canvas, rng: np.random.Generator) -> None:
    gain = rng.uniform(0.55, 1.02) / (canvas.level(canvas.ring()) + 0.01)
    np.minimum(canvas.grey * min(max(gain, 1), 6), 1, out=canvas.grey)
    canvas.spoil((canvas.grey > BURNT).astype(np.float32))


def draw_closure(rng: np.random.Generator, lids: Doubles) -> tuple[float, float, bool]:
    """The shares of the opening by which the upper and the lower lid move, and whether that shuts it."""
    lower = float(rng.choice([0, rng.uniform(0, 0.25)]))
    if chance(rng, 0.13):
        return rng.uniform(0.9, 1) - lower, lower, True
    # An eye that counts as open shows some of its pupil.
    top, bottom = ((lids[:, TILE // 2] - TILE / 2) / TILE_RADIUS).tolist()
    gap = max(bottom - top, 0.1)
    return (
        rng.random() * max(LOWEST_LID - top, 0) / gap,
        min(lower, max(bottom - HIGHEST_LID, 0) / gap),
        False,
    )


def narrowed(positions: Positions, lids: Doubles, upper_share: float, lower_share: float) -> Positions:
    """Slides the real lids over the iris, by shares of the gap between them."""
    columns = ((positions.real + 1) * (TILE / 2)).astype(np.intp)
    upper, lower = ((lids + 0.5) * (2 / TILE) - 1).astype(np.float32).take(columns, 1, mode="clip")
    gap, margin = np.maximum(lower - upper, 0), 0.04 * IRIS_ON_TILE  # the margin keeps the lid's edge
    down, up, y = upper_share * gap, lower_share * gap, positions.imag
    moved = positions.copy()
    moved.imag = np.where(y < upper + down + margin, y - down, np.where(y > lower - up - margin, y + up, y))
    return moved
