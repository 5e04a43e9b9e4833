"""Thin curves with anti-aliased edges: lashes, brows, hairs, wrinkles and veins."""

import math

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from irisfast.synthetic.fields import Field
from irisfast.synthetic.layout import Layout

SUPERSAMPLED_RADIUS = 140  # strokes are drawn on a sheet where the iris radius is at least this
MAX_SUPERSAMPLING = 3
_STEPS = np.linspace(0, 1, 6)[:, None]
_BEZIER = np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2])


class Strokes:
    """A sheet on which curves are drawn in layout coordinates, given as x + iy."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._scale = min(math.ceil(SUPERSAMPLED_RADIUS / layout.radius), MAX_SUPERSAMPLING)
        height, width = layout.shape
        self._sheet = Image.new("L", (width * self._scale, height * self._scale))

    def add(
        self, roots: ArrayLike, bends: ArrayLike, tips: ArrayLike, width: float, opacity: ArrayLike
    ) -> None:
        """Draw quadratic curves that leave `roots` towards `bends` and taper to `tips`."""
        layout = self._layout
        curves = np.stack([np.asarray(roots), np.asarray(bends), np.asarray(tips)], -1) @ _BEZIER.T
        pixels = (curves * layout.radius + complex(*layout.origin) + (0.5 + 0.5j)) * self._scale
        thickness = width * layout.radius * self._scale
        inks = np.broadcast_to(255 * np.asarray(opacity) * min(thickness, 1), len(pixels))
        in_frame = (
            (pixels.real > 0)
            & (pixels.real < self._sheet.width)
            & (pixels.imag > 0)
            & (pixels.imag < self._sheet.height)
        ).any(axis=1)
        root_width, tip_width = (max(round(share * thickness), 1) for share in (1.3, 0.7))
        draw = ImageDraw.Draw(self._sheet)
        for points, ink in zip(
            pixels[in_frame].view(float).tolist(), inks[in_frame].astype(int).tolist(), strict=True
        ):
            draw.line(points, ink, tip_width)
            if root_width > tip_width:
                draw.line(points[: len(_STEPS) + 2], ink, root_width)

    def coverage(self) -> Field:
        return np.asarray(self._sheet.reduce(self._scale), np.float32) / np.float32(255)
