"""A segmentation as the overlapping maps that open-iris takes from a network."""

import math

import numpy as np

from irisfast.arrays import Doubles, Mask
from irisfast.results import IRIS, Segmentation
from irisfast.shapes import Ellipse

CLASSES = ("eyeball", "iris", "pupil", "eyelashes")
EYE_REACH = 2.4  # iris radii from the iris centre to where the opening ends if the lids have not met
# open-iris drops boundary points that lie within 0.5 % of the iris diameter of an eyelash pixel.
CLEAR_RIM_SHARE, CLEAR_RIM_PIXELS = 0.015, 2


def class_maps(seg: Segmentation) -> Mask:
    """HxWx4, in the order of CLASSES.

    open-iris traces the first three and fits its own curves, so they are drawn from the ellipses and
    lids, each in one piece. "eyelashes" is its only way to exclude pixels, so it holds reflections too.
    """
    height, width = seg.labels.shape
    x, y = np.arange(width, dtype=float), np.arange(height, dtype=float)[:, None]
    opening = _opening(seg, x, y)
    pupil = opening & _inside(seg.pupil, 0, x, y)
    iris = opening & _inside(seg.iris, 0, x, y) & ~pupil
    rim = CLEAR_RIM_SHARE * seg.iris.radius + CLEAR_RIM_PIXELS
    spoilt = iris & (seg.labels != IRIS) & _inside(seg.iris, -rim, x, y) & ~_inside(seg.pupil, rim, x, y)
    return np.moveaxis(np.stack([opening, iris, pupil, spoilt]), 0, -1)


def _opening(seg: Segmentation, x: Doubles, y: Doubles) -> Mask:
    """Between the lids, cut to an almond so that its long axis gives open-iris the eye's roll."""
    iris = seg.iris
    reach = EYE_REACH * max(iris.rx, iris.ry)
    half_height = reach / 2 * np.sqrt(np.maximum(1 - ((x - iris.x) / reach) ** 2, 0))
    top = np.maximum(seg.eyelids.upper(x), iris.y - 1.5 * half_height)
    bottom = np.minimum(seg.eyelids.lower(x), iris.y + 1.5 * half_height)
    return (top < y) & (y < bottom)


def _inside(ellipse: Ellipse, grown: float, x: Doubles, y: Doubles) -> Mask:
    """Within the ellipse after adding `grown` pixels to its radii."""
    cos, sin = math.cos(ellipse.angle), math.sin(ellipse.angle)
    rx, ry = (max(radius + grown, 0.5) for radius in (ellipse.rx, ellipse.ry))
    half_height = math.hypot(rx * sin, ry * cos)
    down = (y - ellipse.y) / half_height
    middle = ellipse.x + cos * sin * (rx**2 - ry**2) / half_height * down
    half_width = rx * ry / half_height * np.sqrt(np.maximum(1 - down**2, 0))
    return (middle - half_width < x) & (x < middle + half_width)
