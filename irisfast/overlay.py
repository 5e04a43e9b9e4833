"""Pictures of a segmentation."""

from dataclasses import astuple
from typing import Protocol

import numpy as np
from PIL import Image, ImageDraw

from irisfast._core.labels import EYELASH, IRIS, PUPIL, SPECULAR
from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.image import ImageLike, colour_for
from irisfast.kernels import resample
from irisfast.shapes import Ellipse, Eyelids, Window

Colour = tuple[int, int, int]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_GREEN, _BLUE, _RED, _YELLOW = (0, 158, 115), (0, 114, 178), (213, 94, 0), (240, 228, 66)
_SKY, _ORANGE, _PINK, _WHITE = (86, 180, 233), (230, 159, 0), (204, 121, 167), (255, 255, 255)
_TINTS = {IRIS: (_GREEN, 0.35), PUPIL: (_BLUE, 0.35), EYELASH: (_RED, 0.6), SPECULAR: (_YELLOW, 0.8)}
LEGEND = (
    "Green: usable iris. Blue: pupil. Red: eyelash. Yellow: reflection. "
    "Lines: pupil in light blue, limbus in orange, lids in pink."
)

_DIRECTIONS = np.linspace(0, 2 * np.pi, 181)
_LID_REACH = 1.25  # of the iris's half width
_LINE_PER_SIDE = 1 / 400
_NOTEBOOK_WIDTH = 320
_OVERSAMPLING = 2  # Pillow draws lines without anti-aliasing
_CLOSE_UP = 6.0  # iris radii across the short side of a thumbnail
_MOST_ZOOM = 3  # a wrong, tiny ellipse needs its surroundings


class Drawable(Protocol):
    """The parts of a segmentation that are drawn."""

    @property
    def pupil(self) -> Ellipse: ...
    @property
    def iris(self) -> Ellipse: ...
    @property
    def eyelids(self) -> Eyelids: ...
    @property
    def labels(self) -> Bytes: ...
    @property
    def shape(self) -> tuple[int, int]: ...


def _blend_table() -> Bytes:
    """The colour of each label over each level of a channel."""
    table = np.tile(np.arange(256.0)[:, None], (SPECULAR + 1, 1, 3))
    for label, (colour, opacity) in _TINTS.items():
        table[label] += opacity * (colour - table[label])
    return table.round().astype(np.uint8)


_BLEND = _blend_table()


def draw_overlay(image: ImageLike, seg: Drawable) -> Image.Image:
    """Draw a result on its picture.

    Args:
        image: The picture that `seg` was made from. Colour stays colour; an array's is taken as RGB.
        seg: The result.

    Returns:
        An RGB picture of the same size, with the labels tinted and the boundaries drawn.

    Raises:
        ArgumentError: The picture has another size than the result.
    """
    picture = _tint(colour_for(image, seg.shape), seg.labels)
    _draw_boundaries(picture, seg, Window(0, 0, 1), max(1, round(min(picture.size) * _LINE_PER_SIDE)))
    return picture


def draw_alone(seg: Drawable) -> Image.Image:
    """The result on a plain ground, since it does not keep the eye picture."""
    height, width = seg.shape
    size = (_NOTEBOOK_WIDTH, min(max(1, _NOTEBOOK_WIDTH * height // width), 2 * _NOTEBOOK_WIDTH))
    return draw_thumbnail(np.full(seg.shape, 64, np.uint8), seg, size, close_up=False)


def draw_thumbnail(
    pixels: Bytes,
    seg: Drawable | None,
    size: tuple[int, int],
    *,
    close_up: bool = True,
    true_ellipses: tuple[Ellipse, ...] = (),
    true_mask: Mask | None = None,
) -> Image.Image:
    """Draw a small overlay.

    Args:
        pixels: The picture, from `as_grey` or `as_colour`.
        seg: The result, or None for a refused image.
        size: Width and height in pixels.
        close_up: Zoom in where the iris would be too small to judge.
        true_ellipses: Boundaries to draw in white.
        true_mask: A region to outline in white.

    Returns:
        An RGB picture of `size`.
    """
    shape = (size[1] * _OVERSAMPLING, size[0] * _OVERSAMPLING)
    window = _frame(pixels.shape[:2], seg.iris if seg and close_up else None, shape)
    inside_image = _nearest(np.broadcast_to(np.uint8(1), pixels.shape[:2]), window, shape)
    channels = [pixels] if pixels.ndim == 2 else [pixels[..., c] for c in range(3)]
    small = np.dstack([resample(channel, window, shape) * inside_image for channel in channels])
    labels = _nearest(seg.labels, window, shape) if seg else np.zeros(shape, np.uint8)
    picture = _tint(small[..., 0] if pixels.ndim == 2 else small, labels)
    if true_mask is not None:
        inside = _nearest(true_mask.view(np.uint8), window, shape)
        edge = (inside != np.roll(inside, 1, 0)) | (inside != np.roll(inside, 1, 1))
        picture.paste(_WHITE, mask=Image.fromarray(edge))
    for ellipse in true_ellipses:
        _draw_line(picture, ellipse.points(_DIRECTIONS), window, _WHITE, 1)
    if seg:
        _draw_boundaries(picture, seg, window, _OVERSAMPLING)
    return picture.reduce(_OVERSAMPLING)


def _frame(image_shape: tuple[int, ...], iris: Ellipse | None, shape: tuple[int, int]) -> Window:
    """The whole image, or less of it where the iris would be too small to judge."""
    height, width = image_shape
    step = max(height / shape[0], width / shape[1])
    if iris and (closer := _CLOSE_UP * max(iris.extents) / min(shape)) < step:
        step = max(closer, step / _MOST_ZOOM)
        x, y = (
            float(np.median([centre, step * cells / 2, side - step * cells / 2]))
            if step * cells < side
            else side / 2
            for centre, cells, side in ((iris.x, shape[1], width), (iris.y, shape[0], height))
        )  # kept inside the image
        return Window.around(x, y, step, shape)
    return Window.around((width - 1) / 2, (height - 1) / 2, step, shape)


def _nearest(plane: Bytes, window: Window, shape: tuple[int, int]) -> Bytes:
    """Samples without blending, with zero outside the plane."""
    rows = np.rint(window.y + window.step * np.arange(shape[0])).astype(np.intp)[:, None]
    columns = np.rint(window.x + window.step * np.arange(shape[1])).astype(np.intp)
    row, column = rows.clip(0, plane.shape[0] - 1), columns.clip(0, plane.shape[1] - 1)
    sampled: Bytes = plane[row, column] * ((row == rows) & (column == columns))
    return sampled


def _tint(pixels: Bytes, labels: Bytes) -> Image.Image:
    picture = Image.fromarray(pixels).convert("RGB")
    rows, columns = np.flatnonzero(labels.any(1)), np.flatnonzero(labels.any(0))
    if len(rows):
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        entries = labels[box].astype(np.uint16) << 8
        table = _BLEND.reshape(-1, 3)
        if pixels.ndim == 2:
            tinted = table.take(entries | pixels[box], axis=0)
        else:
            tinted = np.dstack([table[:, c].take(entries | pixels[box][..., c]) for c in range(3)])
        picture.paste(Image.fromarray(tinted), (int(columns[0]), int(rows[0])))
    return picture


def _draw_boundaries(picture: Image.Image, seg: Drawable, window: Window, width: int) -> None:
    columns = seg.iris.x + seg.iris.extents[0] * np.linspace(-_LID_REACH, _LID_REACH, 41)
    for lid in (seg.eyelids.upper, seg.eyelids.lower):
        _draw_line(picture, np.stack([columns, lid(columns)], -1), window, _PINK, width)
    _draw_line(picture, seg.iris.points(_DIRECTIONS), window, _ORANGE, width)
    _draw_line(picture, seg.pupil.points(_DIRECTIONS), window, _SKY, width)


def _draw_line(picture: Image.Image, points: Doubles, window: Window, colour: Colour, width: int) -> None:
    x, y, step = astuple(window)
    # Pillow truncates coordinates, and walks every pixel of a line even outside the picture.
    reach = 4 * max(picture.size)
    pixels = np.rint((points - (x, y)) / step).clip(-reach, reach)
    ImageDraw.Draw(picture).line(pixels.ravel().tolist(), colour, width)
