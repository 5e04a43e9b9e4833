"""One training example: a picture, and whatever truth it has, on a tile around the iris."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from irisfast import kernels
from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.models.network import OPEN
from irisfast.shapes import Ellipse, Window

TILE = 240
TILE_RADIUS = 62  # of the iris on the tile, a little over its size in the segmenter's crop
IRIS_ON_TILE = 2 * TILE_RADIUS / TILE  # in the tile's units, which run from -1 to 1
LARGEST_FRAME_RADIUS, LARGEST_FACE_RADIUS = 64, 20  # the locator has little use for more detail


@dataclass(frozen=True, eq=False)
class Truth:
    """Masks of the picture's size. None is unknown, as is everything outside a `..._known` mask."""

    pupil: Ellipse | None = None
    limbus: Ellipse | None = None
    visible: Mask | None = None  # between the lids, pupil included
    visible_known: Mask | None = None
    opening: Mask | None = None
    lashes: Mask | None = None
    glints: Mask | None = None
    cover_known: Mask | Doubles | None = None  # how far `lashes` and `glints` hold, from 0 to 1
    lids: tuple[Doubles, Doubles] | None = None  # the rows of both lids in each column


@dataclass(frozen=True, eq=False)
class Example:
    verdict: int
    frame: Bytes  # the whole picture, small
    place: Ellipse  # a circle round the iris in `frame`
    sized: bool  # whether the circle's radius is more than a guess
    fine: Bytes  # 4 x TILE x TILE: grey, lashes, glints, where those two are known
    openings: Bytes  # at half the size: visible, where that is known, opening, where that is known
    pupil: Ellipse | None  # in the tile's units
    limbus: Ellipse | None
    lids: Doubles | None  # 2 x TILE rows
    limbus_trust: float  # 1 for a true limbus, 0 for none, and between for a model-labelled one
    others: tuple[Ellipse, ...] = ()  # circles round the other irises in `frame`

    @property
    def has_mask(self) -> bool:
        return bool(self.openings[1, TILE // 4].any())

    @property
    def rough_limbus(self) -> Ellipse:
        return self.limbus or circle(0, 0, IRIS_ON_TILE)


def ellipse_depth(ellipse: Ellipse, shape: tuple[int, ...]) -> Doubles:
    """About how many pixels inside the ellipse each pixel lies."""
    y, x = np.ogrid[: shape[0], : shape[1]]
    return (1 - ellipse.level(x, y)) * ellipse.radius


def make_example(
    grey: Bytes,
    place: Ellipse,
    truth: Truth,
    verdict: int = OPEN,
    sized: bool = True,
    others: tuple[Ellipse, ...] = (),
) -> Example:
    """`place` is a circle round the iris, or round the spot that the verdict is about."""
    step = place.rx / TILE_RADIUS
    fine_shape, half_shape = (TILE, TILE), (TILE // 2, TILE // 2)
    fine = Window.around(place.x, place.y, step, fine_shape)
    half = Window.around(place.x, place.y, 2 * step, half_shape)

    def tiled(mask: NDArray[Any] | None, window: Window, shape: tuple[int, int], outside: str) -> Bytes:
        if mask is None:
            return np.zeros(shape, np.uint8)
        padded = np.pad(
            (mask * np.uint8(255)).astype(np.uint8), 1, "edge" if outside == "edge" else "constant"
        )
        return kernels.resample(padded, Window(window.x + 1, window.y + 1, window.step), shape)

    on_tile = Window(place.x, place.y, place.rx / IRIS_ON_TILE).inverse().ellipse_to_input

    def known(mask: Mask | None, where: Mask | None = None) -> Mask | None:
        return None if mask is None else np.ones_like(mask) if where is None else where

    covers = [
        tiled(mask, fine, fine_shape, "zero") for mask in (truth.lashes, truth.glints, truth.cover_known)
    ]
    openings = [
        tiled(truth.visible, half, half_shape, "edge"),
        tiled(known(truth.visible, truth.visible_known), half, half_shape, "zero"),
        tiled(truth.opening, half, half_shape, "edge"),
        tiled(known(truth.opening), half, half_shape, "zero"),
    ]
    lids = None
    if truth.lids is not None:
        columns = fine.x + step * np.arange(TILE)
        lids = (
            np.array([np.interp(columns, np.arange(len(lid)), lid) for lid in truth.lids]) - fine.y
        ) / step

    shrink = max(1, place.rx / (LARGEST_FACE_RADIUS if others else LARGEST_FRAME_RADIUS))
    small = Window((shrink - 1) / 2, (shrink - 1) / 2, shrink)
    return Example(
        verdict=verdict,
        frame=kernels.resample(
            grey, small, (max(1, int(len(grey) / shrink)), max(1, int(grey.shape[1] / shrink)))
        ),
        place=small.inverse().ellipse_to_input(place),
        sized=sized,
        fine=np.stack([kernels.resample(grey, fine, fine_shape), *covers]),
        openings=np.stack(openings),
        pupil=truth.pupil and on_tile(truth.pupil),
        limbus=truth.limbus and on_tile(truth.limbus),
        limbus_trust=float(truth.limbus is not None),
        lids=lids,
        others=tuple(map(small.inverse().ellipse_to_input, others)),
    )


def density(mask: Mask, radius: float) -> Doubles:
    """The share of the mask around each pixel, over about the gap between two lashes."""
    blur = ImageFilter.GaussianBlur(float(0.035 * radius))
    return np.asarray(Image.fromarray(mask * np.uint8(255)).filter(blur), np.float64) / 255


def fringe(lashes: Mask, radius: float) -> Mask:
    """Lashes with the narrow gaps between them, which hold no usable iris either."""
    return lashes | (density(lashes, radius) > 0.2)


def circle(x: float, y: float, radius: float) -> Ellipse:
    return Ellipse(float(x), float(y), float(radius), float(radius))
