"""Small working images, alike for every camera and image size."""

import math
from dataclasses import dataclass

from irisfast import kernels
from irisfast._core.outlines import WHOLE_AREA, WHOLE_GLINT_SIDE
from irisfast.arrays import Bytes, Mask
from irisfast.shapes import Ellipse, Window

LONGEST_SIDE = 768  # of the whole view of a long, thin picture
CLOSE_SIDE = 160
CLOSE_RADIUS = 52  # of the iris in a close view
CLOSE_GLINT_SIDE = 13  # narrower glints are removed


@dataclass(frozen=True)
class View:
    """`even` is the picture, scaled, with no glints and with greys that fill their range.

    `glints` marks where they were.
    """

    window: Window
    even: Bytes
    glints: Mask


def whole_view(grey: Bytes) -> View:
    height, width = grey.shape
    step = max(math.sqrt(grey.size / WHOLE_AREA), max(height, width) / LONGEST_SIDE)
    shape = max(round(height / step), 2), max(round(width / step), 2)
    window = Window.around((width - 1) / 2, (height - 1) / 2, step, shape)
    return _view(grey, window, shape, WHOLE_GLINT_SIDE)


def close_view(grey: Bytes, iris: Ellipse) -> View:
    """The iris and its surroundings, as far as the frame goes."""
    step = iris.radius / CLOSE_RADIUS

    def span(centre: float, size: int) -> tuple[float, int]:
        first = min(max(centre - step * CLOSE_SIDE / 2, 0), size - 1)
        last = min(centre + step * CLOSE_SIDE / 2, size - 1)
        return first, max(round((last - first) / step), 2)

    (top, rows), (left, columns) = span(iris.y, grey.shape[0]), span(iris.x, grey.shape[1])
    return _view(grey, Window(left + step / 2, top + step / 2, step), (rows, columns), CLOSE_GLINT_SIDE)


def _view(grey: Bytes, window: Window, shape: tuple[int, int], glint_side: int) -> View:
    return View(window, *kernels.even_view(kernels.resample(grey, window, shape), glint_side))
