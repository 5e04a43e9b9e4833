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
    """An ellipse in an image.

    Attributes:
        x: The column of its centre, in pixels.
        y: The row of its centre, in pixels.
        rx: The radius along `angle`, in pixels.
        ry: The radius across it, in pixels.
        angle: In radians, from +x towards +y.
    """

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
        """Points on the boundary.

        Args:
            directions: N directions from the centre, in radians from +x towards +y.

        Returns:
            An Nx2 array of (x, y).
        """
        turned = directions - self.angle
        distance = 1 / np.hypot(np.cos(turned) / self.rx, np.sin(turned) / self.ry)
        return np.stack([self.x + distance * np.cos(directions), self.y + distance * np.sin(directions)], -1)

    def level(self, x: NDArray[Any], y: NDArray[Any]) -> Doubles:
        """The scale at which the ellipse would pass through each point.

        Args:
            x: Columns, in pixels.
            y: Rows, in pixels. They broadcast with `x`.

        Returns:
            Under 1 inside the ellipse, 1 on it and over 1 outside.
        """
        turned = (x - self.x + 1j * (y - self.y)) * np.exp(-1j * self.angle)
        scale: Doubles = np.hypot(turned.real / self.rx, turned.imag / self.ry)
        return scale

    def distance(self, other: "Ellipse") -> float:
        """How far two ellipses differ, as circles of equal area.

        Args:
            other: The ellipse to compare with.

        Returns:
            The distance between the centres plus the difference between the radii, in pixels.
        """
        return math.hypot(self.x - other.x, self.y - other.y) + abs(self.radius - other.radius)


@dataclass(frozen=True)
class Lid:
    """The margin of an eyelid: a parabola through (x, y). Call it with columns to get rows.

    Attributes:
        x: A column, in pixels.
        y: The lid's row in that column, in pixels.
        slope: Rows per column there.
        curvature: The coefficient of the squared distance from `x`, per pixel.
    """

    x: float
    y: float
    slope: float
    curvature: float

    def __call__(self, column: Coordinate) -> Coordinate:
        """The lid's row in a column, or in each of an array of columns."""
        offset = column - self.x
        return self.y + (self.slope + self.curvature * offset) * offset


@dataclass(frozen=True)
class Eyelids:
    """The eye is open where upper(x) < y < lower(x).

    Attributes:
        upper: The margin of the upper lid.
        lower: The margin of the lower lid.
    """

    upper: Lid
    lower: Lid


@dataclass(frozen=True)
class Window:
    """Places a working image on the input: pixel (row, column) is at (x + column step, y + row step).

    Attributes:
        x: The input's column under the centre of the working image's first pixel.
        y: The input's row there.
        step: The input's pixels to one of the working image's.
    """

    x: float
    y: float
    step: float

    @classmethod
    def around(cls, x: float, y: float, step: float, shape: tuple[int, int]) -> "Window":
        """The window whose working image of `shape` is centred on (x, y). Its `step` is as given."""
        return cls(x - step * (shape[1] - 1) / 2, y - step * (shape[0] - 1) / 2, step)

    def ellipse_to_input(self, e: Ellipse) -> Ellipse:
        """The ellipse `e` of the working image, in the input's pixels."""
        step = self.step
        return Ellipse(self.x + e.x * step, self.y + e.y * step, e.rx * step, e.ry * step, e.angle)

    def eyelids_to_input(self, lids: Eyelids) -> Eyelids:
        """The `lids` of the working image, in the input's pixels."""
        step = self.step
        upper, lower = (
            Lid(self.x + lid.x * step, self.y + lid.y * step, lid.slope, lid.curvature / step)
            for lid in (lids.upper, lids.lower)
        )
        return Eyelids(upper, lower)

    def inverse(self) -> "Window":
        """The window that maps the other way, from the input to the working image."""
        return Window(-self.x / self.step, -self.y / self.step, 1 / self.step)
