"""Geometry in pixels, with (0, 0) the centre of the top-left pixel and y down."""

import math
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from irisfast.arrays import Doubles

Coordinate = TypeVar("Coordinate", float, Doubles)


@dataclass(frozen=True)
class Ellipse:
    """`rx` lies along `angle`, in radians from +x towards +y."""

    x: float
    y: float
    rx: float
    ry: float
    angle: float = 0.0

    @property
    def radius(self) -> float:
        """The radius of the circle of equal area."""
        return math.sqrt(self.rx * self.ry)

    @property
    def extents(self) -> tuple[float, float]:
        """Half the width and half the height of the bounding box."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return math.hypot(self.rx * cos, self.ry * sin), math.hypot(self.rx * sin, self.ry * cos)

    def points(self, directions: Doubles) -> Doubles:
        """The (x, y) of the boundary in each direction from the centre, as an Nx2 array."""
        turned = directions - self.angle
        distance = 1 / np.hypot(np.cos(turned) / self.rx, np.sin(turned) / self.ry)
        return np.stack([self.x + distance * np.cos(directions), self.y + distance * np.sin(directions)], -1)

    def level(self, x: NDArray[Any], y: NDArray[Any]) -> Doubles:
        """The scale at which the ellipse passes through each point: under 1 inside."""
        turned = (x - self.x + 1j * (y - self.y)) * np.exp(-1j * self.angle)
        scale: Doubles = np.hypot(turned.real / self.rx, turned.imag / self.ry)
        return scale

    def distance(self, other: "Ellipse") -> float:
        """The distance between the centres, plus the difference between the equal-area radii."""
        return math.hypot(self.x - other.x, self.y - other.y) + abs(self.radius - other.radius)


@dataclass(frozen=True)
class Lid:
    """The margin of an eyelid: a parabola through (x, y). Call it with columns to get rows."""

    x: float
    y: float
    slope: float
    curvature: float

    def __call__(self, column: Coordinate) -> Coordinate:
        offset = column - self.x
        return self.y + (self.slope + self.curvature * offset) * offset


@dataclass(frozen=True)
class Eyelids:
    """The eye is open where upper(x) < y < lower(x)."""

    upper: Lid
    lower: Lid


@dataclass(frozen=True)
class Window:
    """Places a working image on the input: pixel (row, column) is at (x + column step, y + row step)."""

    x: float
    y: float
    step: float

    @classmethod
    def around(cls, x: float, y: float, step: float, shape: tuple[int, int]) -> "Window":
        """The window whose working image of `shape` is centred on (x, y)."""
        return cls(x - step * (shape[1] - 1) / 2, y - step * (shape[0] - 1) / 2, step)

    def ellipse_to_input(self, e: Ellipse) -> Ellipse:
        step = self.step
        return Ellipse(self.x + e.x * step, self.y + e.y * step, e.rx * step, e.ry * step, e.angle)

    def eyelids_to_input(self, lids: Eyelids) -> Eyelids:
        step = self.step
        upper, lower = (
            Lid(self.x + lid.x * step, self.y + lid.y * step, lid.slope, lid.curvature / step)
            for lid in (lids.upper, lids.lower)
        )
        return Eyelids(upper, lower)

    def inverse(self) -> "Window":
        """The window that maps the other way, from the input to the working image."""
        return Window(-self.x / self.step, -self.y / self.step, 1 / self.step)
