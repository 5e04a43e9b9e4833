"""A segmentation as the overlapping maps that open-iris takes from a network."""

from dataclasses import replace

import numpy as np

from irisfast._core.labels import IRIS, PUPIL
from irisfast.arrays import Mask
from irisfast.kernels import paint_labels
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse

CLASSES = ("eyeball", "iris", "pupil", "eyelashes")
# Half the width and height, in iris radii, of the oval that ends the opening where the lids do not.
EYE_HALF_WIDTH, EYE_HALF_HEIGHT = 2.4, 1.5
# open-iris drops boundary points that lie within 0.5 % of the iris diameter of an eyelash pixel.
CLEAR_RIM_SHARE, CLEAR_RIM_PIXELS = 0.015, 2


def class_maps(seg: Segmentation) -> Mask:
    """Draw a result as open-iris's maps.

    open-iris traces the first three and fits its own curves, so they are drawn from the ellipses and
    lids, each in one piece. "eyelashes" is its only way to exclude pixels, so it holds reflections too.

    Args:
        seg: The result.

    Returns:
        HxWx4 bool, in the order of CLASSES.
    """
    shape = seg.shape
    drawn = paint_labels(shape, seg.pupil, seg.iris, seg.eyelids)
    rim = CLEAR_RIM_SHARE * seg.iris.radius + CLEAR_RIM_PIXELS
    interior = paint_labels(shape, _grown(seg.pupil, rim), _grown(seg.iris, -rim), seg.eyelids) == IRIS
    maps = _opening(seg), drawn == IRIS, drawn == PUPIL, interior & ~seg.mask
    return np.moveaxis(np.stack(maps), 0, -1)


def _opening(seg: Segmentation) -> Mask:
    """Between the lids. It must be oblong, since open-iris takes the eye's roll from its long axis."""
    iris, (height, width) = seg.iris, seg.shape
    x, y = np.arange(width, dtype=float), np.arange(height)[:, None]
    radius = max(iris.rx, iris.ry)
    across = (x - iris.x) / (EYE_HALF_WIDTH * radius)
    half_height = EYE_HALF_HEIGHT * radius * np.sqrt(np.maximum(1 - across**2, 0))
    top = np.maximum(seg.eyelids.upper(x), iris.y - half_height)
    bottom = np.minimum(seg.eyelids.lower(x), iris.y + half_height)
    between: Mask = (top < y) & (y < bottom)
    return between


def _grown(ellipse: Ellipse, pixels: float) -> Ellipse:
    return replace(ellipse, rx=max(ellipse.rx + pixels, 1), ry=max(ellipse.ry + pixels, 1))
