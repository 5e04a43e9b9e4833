"""Random viewpoints. Positions are complex numbers, x + iy."""

import cmath
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray

from irisfast.arrays import Bytes, Floats
from irisfast.shapes import Ellipse
from irisfast.training.neural.cameras import chance, spread_by

Positions = NDArray[np.complex64]


@dataclass(frozen=True)
class Viewpoint:
    """The linear map from offsets in the new picture to offsets in the old: a z + b conj(z)."""

    a: complex
    b: complex

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Viewpoint":
        """A mirror, a roll, and a squeeze that looks like an off-angle gaze."""
        # A few cameras are mounted sideways or upside down.
        roll = complex(np.exp(1j * rng.normal(0, rng.choice([0.12, 0.4, 3], p=[0.72, 0.16, 0.12]))))
        squeeze = rng.uniform(1, 1.5) if chance(rng, 0.2) else spread_by(rng, 1.04)
        axis = complex(np.exp(2j * rng.normal(0, 0.8)))
        a, b = (squeeze + 1) / 2 * roll, (squeeze - 1) / 2 * axis * roll.conjugate()
        return cls(a, b) if chance(rng, 0.5) else cls(-b, -a)

    @classmethod
    def of_a_head(cls, rng: np.random.Generator) -> "Viewpoint":
        """A mirror, a tilt, and a squeeze that looks like a turned or bowed head."""
        roll = complex(np.exp(1j * rng.normal(0, rng.choice([0.15, 0.45, 3], p=[0.6, 0.35, 0.05]))))
        squeeze = rng.uniform(1, 1.7) if chance(rng, 0.55) else 1
        axis = complex(np.exp(1j * rng.normal(0, 0.4))) * (1 if chance(rng, 0.75) else -1)
        a, b = (squeeze + 1) / 2 * roll, (squeeze - 1) / 2 * axis * roll.conjugate()
        return cls(a, b) if chance(rng, 0.5) else cls(-b, -a)

    @classmethod
    def upright(cls, rng: np.random.Generator) -> "Viewpoint":
        """A mirror and a slight roll."""
        roll = complex(np.exp(1j * rng.normal(0, 0.1)))
        return cls(roll, 0) if chance(rng, 0.5) else cls(0, -roll)

    def __call__(self, offsets: Positions) -> Positions:
        moved: Positions = self.a * offsets + self.b * offsets.conj()
        return moved

    def scale(self) -> float:
        """By how much a radius of equal area grows, from the old picture to the new."""
        return float(abs(abs(self.a) ** 2 - abs(self.b) ** 2) ** -0.5)

    def is_mild(self) -> bool:
        return abs(self.a) + abs(self.b) < 1.2

    def undo(self, offset: complex) -> complex:
        return (self.a.conjugate() * offset - self.b * offset.conjugate()) / (
            abs(self.a) ** 2 - abs(self.b) ** 2
        )


def bent(positions: Positions, bend: Positions) -> Positions:
    """`bend` holds the shifts in proportion to x², y² and xy."""
    x, y = positions.real, positions.imag
    moved: Positions = positions + bend[0] * (x * x) + bend[1] * (y * y) + bend[2] * (x * y)
    return moved


@cache
def offsets(rows: int, columns: int) -> Positions:
    """Of each pixel from the middle of the picture."""
    y, x = np.ogrid[:rows, :columns]
    grid: Positions = (x - (columns - 1) / 2 + 1j * (y - (rows - 1) / 2)).astype(np.complex64)
    return grid


def depth_in(ellipse: Ellipse, positions: Positions) -> Floats:
    """About how far inside the ellipse each position lies."""
    turned = (positions - complex(ellipse.x, ellipse.y)) * cmath.exp(-1j * ellipse.angle)
    u, v = turned.real * float(ellipse.radius / ellipse.rx), turned.imag * float(ellipse.radius / ellipse.ry)
    depth: Floats = ellipse.radius - np.sqrt(u * u + v * v)
    return depth


def sample(planes: Bytes, positions: Positions, outside: str = "border") -> Floats:
    """Square planes, read bilinearly as 0..1. Past -1 and 1 they repeat their "border", or are "zeros"."""
    grid = torch.view_as_real(torch.from_numpy(positions.astype(np.complex64, copy=False)))[None]
    source = torch.from_numpy(planes * np.float32(1 / 255))[None]
    read: Floats = torch.nn.functional.grid_sample(source, grid, "bilinear", outside, False)[0].numpy()
    return read
