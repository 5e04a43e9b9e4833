"""Makes a picture look as if another camera took it. Grey values are floats from about 0 to 1."""

from functools import cache

import numpy as np
from PIL import Image

from irisfast.arrays import Floats
from irisfast.models.network import INPUT_UNIT


def chance(rng: np.random.Generator, share: float) -> bool:
    return bool(rng.random() < share)


def spread_by(rng: np.random.Generator, factor: float) -> float:
    """Between 1 / factor and factor."""
    return float(factor ** rng.uniform(-1, 1))


def blurred(grey: Floats, passes: int = 1) -> Floats:
    """Each pass is a binomial filter, with holes that widen to reach far at little cost."""
    for gap in (1, 1, 2, 3)[:passes]:
        for _ in range(2):
            padded = np.concatenate([grey[:gap], grey, grey[-gap:]])
            grey = (0.25 * (padded[: -2 * gap] + padded[2 * gap :]) + 0.5 * grey).T
    return grey


def noise(rng: np.random.Generator, shape: tuple[int, ...], grain: int) -> Floats:
    """Of unit variance; `grain` runs from 0 (white) to 5 (clouds). It is cut from a fixed sheet."""
    sheet = _noise_sheet(grain)
    top, left = rng.integers(len(sheet) - max(shape), size=2)
    return sheet[top : top + shape[0], left : left + shape[1]]


@cache
def _noise_sheet(grain: int) -> Floats:
    side, sigma = 1024, (0, 0.7, 1.5, 4, 10, 25)[grain]
    frequency = np.hypot(np.fft.fftfreq(side)[:, None], np.fft.rfftfreq(side))
    white = np.fft.rfft2(np.random.default_rng(grain).normal(size=(side, side)))
    sheet = np.fft.irfft2(white * np.exp(-2 * (np.pi * sigma * frequency) ** 2))
    result: Floats = (sheet / sheet.std()).astype(np.float32)
    return result


def retone(grey: Floats, rng: np.random.Generator) -> Floats:
    """Other light, and another response to it."""
    if chance(rng, 0.5):
        # Shadows stronger than the picture's own contrast would bury a washed-out eye.
        strength = rng.uniform(0, min(0.25, 0.8 * float(grey.std() / (abs(grey.mean()) + 0.01))))
        grey = grey * np.exp(strength * noise(rng, grey.shape, int(rng.choice([4, 5, 5]))))
    levels = np.linspace(0, 1, 1024)
    curve = levels ** spread_by(rng, 1.9)
    if chance(rng, 0.45):
        knots = np.r_[0, np.exp(rng.normal(0, 0.65, 6)).cumsum()]
        curve = np.interp(curve, np.linspace(0, 1, len(knots)), knots / knots[-1])
    if chance(rng, 0.12):
        curve = np.minimum(curve * rng.uniform(1, 1.5), 1)
    toned: Floats = curve.astype(np.float32).take((grey * 1023).astype(np.intp), mode="clip")
    return toned


def reexpose(grey: Floats, rng: np.random.Generator) -> None:
    """Brightens a picture in place, so that much of it may burn out."""
    np.minimum(grey * (rng.uniform(0.6, 1.35) / (grey.mean() + 0.05)), 1, out=grey)


def add_glints(grey: Floats, rng: np.random.Generator, x: float, y: float, radius: float) -> Floats:
    """Paints reflections near (x, y) in place, and returns where they spoil the picture."""
    spoilt = np.zeros_like(grey)
    for _ in range(rng.integers(1, 5)):
        size = radius * 0.06 * spread_by(rng, 2.5) * (2.5 if chance(rng, 0.12) else 1)
        cx, cy = rng.normal((x, y), 0.55 * radius).tolist()
        reach = 3 * size + 1
        patch = tuple(slice(max(0, int(c - reach)), max(0, int(c + reach) + 1)) for c in (cy, cx))
        rows, columns = (
            np.arange(side, dtype=np.float32)[s] for side, s in zip(grey.shape, patch, strict=True)
        )
        u, v = (columns - cx) / size, (rows[:, None] - cy) / (size * spread_by(rng, 1.5))
        distance = np.hypot(u + rng.normal(0, 0.3) * v, v)
        opacity = (0.5 + (1 - distance) * rng.uniform(0.7, 4)).clip(0, 1) * min(1, rng.uniform(0.5, 2))
        grey[patch] += opacity * (1 - grey[patch])
        spoilt[patch] = np.maximum(spoilt[patch], (4 * opacity - 0.6).clip(0, 1))
    return spoilt


def _from_lid(
    grey: Floats, rng: np.random.Generator, x: float, y: float, radius: float
) -> tuple[Floats, Floats]:
    """In radii: each column's distance from x, and each pixel's below an arch whose top is at (x, y)."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in grey.shape)
    across = (columns - x) / radius
    arch = (rng.uniform(0.05, 0.25) * across + rng.normal(0, 0.08)) * across
    return across, np.asarray((rows[:, None] - y) / radius - arch, np.float32)


def add_lashes(grey: Floats, rng: np.random.Generator, x: float, y: float, radius: float) -> Floats:
    """Paints, in place, lashes that hang from a lid whose top is at (x, y). Returns where they spoil."""
    across, down = _from_lid(grey, rng, x, y, radius)
    length = rng.uniform(0.15, 0.8) * (1 + 0.3 * noise(rng, (1, len(across)), 4))
    along = down / np.maximum(length, 0.05)
    cover = np.zeros_like(grey)
    lean, fan, curl = rng.normal(0, 0.35), rng.uniform(0, 0.7), rng.normal(0, 0.4)
    for _ in range(2):  # two combs that cross
        root = across - down * (lean + rng.normal(0, 0.15) + fan * across + curl * down)
        comb = noise(rng, (1, 900), 2)[0].take(
            ((root + 3) * rng.uniform(45, 130)).astype(np.intp), mode="wrap"
        )
        # Only the strongest teeth reach far, so the lashes taper.
        cover = np.maximum(cover, (1.2 * (comb - 2.2 * along + rng.uniform(-0.2, 0.5))).clip(0, 1))
    cover *= (10 * down + 1.5).clip(0, 1) * (3 - 1.6 * abs(across)).clip(0, 1)
    if chance(rng, 0.6):  # they are nearer than the focus
        cover = blurred(cover, int(rng.integers(1, 3)))
    near = blurred(cover, 3)
    grey *= 1 - rng.uniform(0.25, 0.75) * cover - rng.uniform(0, 0.25) * near
    spoilt: Floats = (6 * np.maximum(near, 0.6 * cover) - 0.7).clip(0, 1)
    return spoilt


def add_shade(grey: Floats, rng: np.random.Generator, x: float, y: float, radius: float) -> Floats:
    """As add_lashes, for lashes so far out of focus that they are only a dark band."""
    across, down = _from_lid(grey, rng, x, y, radius)
    row = 1, len(across)
    length = rng.uniform(0.1, 0.5) * (1 + 0.15 * noise(rng, row, 3) + 0.2 * noise(rng, row, 4))
    cover = ((length - down) / rng.uniform(0.08, 0.3) + 0.5).clip(0, 1) * (8 * down + 1.5).clip(0, 1)
    grey *= 1 - rng.uniform(0.15, 0.45) * cover * (1 + 0.2 * noise(rng, row, 2))
    spoilt: Floats = (4 * cover - 1.5).clip(0, 1)
    return spoilt


def add_shadow(grey: Floats, rng: np.random.Generator) -> None:
    """Sunlight, in place: the hard shadow of a hat or a nose, or the dapples under a tree."""
    field = noise(rng, grey.shape, int(rng.integers(3, 6))) + rng.normal(0, 0.5)
    grey *= 1 - rng.uniform(0.25, 0.8) * (field * rng.uniform(1, 8) + 0.5).clip(0, 1)


def add_strands(grey: Floats, rng: np.random.Generator) -> None:
    """Loose hair across the picture, in place."""
    rows, columns = (np.arange(side, dtype=np.float32) for side in grey.shape)
    across = columns + rng.normal(0, 0.5) * rows[:, None] + rng.uniform(0, 5) * noise(rng, grey.shape, 5)
    comb = noise(rng, (1, 900), 1)[0].take((across * rng.uniform(1, 3)).astype(np.intp), mode="wrap")
    cover = (comb + noise(rng, grey.shape, 5) - rng.uniform(0.8, 2)).clip(0, 1)
    grey += rng.uniform(0.4, 0.9) * cover * (rng.random() ** 2 - grey)


def _bands(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """A sensor's stripes, of about unit size: regular or random, along the rows or the columns."""
    axis = int(chance(rng, 0.25))
    phase = np.arange(shape[axis]) / (6 * spread_by(rng, 5)) + rng.random()
    stripes = (np.sin(2 * np.pi * phase) * rng.uniform(1, 4)).clip(-1, 1)
    if chance(rng, 0.3):
        stripes = 0.6 * noise(rng, (shape[axis], 1), int(rng.integers(3)))[:, 0]
    return np.expand_dims(stripes.astype(np.float32), 1 - axis)


def _coarsened(grey: Floats, factor: float, blocky: bool) -> Floats:
    """As if it had been taken with fewer pixels, and enlarged."""
    picture = Image.fromarray(np.ascontiguousarray(grey, np.float32))
    small = picture.resize(
        (round(picture.width / factor), round(picture.height / factor)), Image.Resampling.BOX
    )
    return np.asarray(
        small.resize(picture.size, Image.Resampling.NEAREST if blocky else Image.Resampling.BILINEAR)
    )


def capture(grey: Floats, rng: np.random.Generator, most_blur: int) -> Floats:
    """Focus and sensor noise and resolution, then standardising."""
    if chance(rng, 0.3):
        grey = blurred(grey, int(rng.integers(1, most_blur + 1)))
    elif chance(rng, 0.5):
        grey = grey + rng.uniform(0, 1.5) * (grey - blurred(grey))
    if chance(rng, 0.6):
        strength = _spread(grey - grey.mean()) * 0.05 * spread_by(rng, 5)
        grey = grey + strength * noise(rng, grey.shape, int(rng.choice([0, 0, 1, 1, 2])))
    if chance(rng, 0.07):
        grey = grey + _spread(grey - grey.mean()) * rng.uniform(0.05, 0.9) * _bands(rng, grey.shape)
    if chance(rng, 0.03):  # hot and dead pixels
        specks = noise(rng, grey.shape, 0)
        grey = np.where(abs(specks) > rng.uniform(2.3, 3.3), specks > 0, grey).astype(np.float32)
    if chance(rng, 0.04):  # few grey levels, as in a dark picture
        level = _spread(grey - grey.mean()) * rng.uniform(0.08, 0.4)
        grey = np.rint(grey / level) * level
    if chance(rng, 0.08):
        grey = _coarsened(grey, rng.uniform(1.2, most_blur**1.4), blocky=chance(rng, 0.2))
    return standardised(grey)


def standardised(grey: Floats) -> Floats:
    """As the core does it."""
    centred = grey - grey.mean()
    standard: Floats = (centred / _spread(centred)).clip(-128 * INPUT_UNIT, 127 * INPUT_UNIT)
    return standard


def _spread(centred: Floats) -> float:
    """The mean deviation, which glints move less than the standard deviation, scaled to match it."""
    return 1.25 * float(abs(centred).mean()) + 0.5 / 255
