"""Lays out an evaluation's worst overlays as one picture."""

from PIL import Image, ImageDraw

from irisfast.arrays import Bytes
from irisfast.evaluation.scoring import ImageScore
from irisfast.overlay import LEGEND, draw_thumbnail
from irisfast.results import Segmentation

_WIDTH, _PICTURE_HEIGHT, _LINE_HEIGHT, _GAP = 256, 192, 16, 4
_TILE_HEIGHT = _PICTURE_HEIGHT + 2 * _LINE_HEIGHT
_COLUMNS = 6
_FONT_SIZE = 12


def draw_tile(score: ImageScore, pixels: Bytes, seg: Segmentation | None) -> Image.Image:
    """One image's overlay, above its name and its score."""
    sample = score.sample
    picture = draw_thumbnail(
        pixels,
        seg,
        (_WIDTH, _PICTURE_HEIGHT),
        true_ellipses=tuple(ellipse for ellipse in (sample.pupil, sample.iris) if ellipse),
        true_mask=sample.read_mask() if sample.mask else None,
    )
    tile = Image.new("RGB", (_WIDTH, _TILE_HEIGHT), "white")
    tile.paste(picture)
    _write(tile, _PICTURE_HEIGHT, sample.image.name)
    _write(tile, _PICTURE_HEIGHT + _LINE_HEIGHT, _caption(score))
    return tile


def draw_sheet(groups: dict[str, list[Image.Image]]) -> Image.Image:
    """Each group of tiles under its name."""
    heights = [_LINE_HEIGHT + -(-len(tiles) // _COLUMNS) * (_TILE_HEIGHT + _GAP) for tiles in groups.values()]
    sheet = Image.new("RGB", (_COLUMNS * (_WIDTH + _GAP) - _GAP, _LINE_HEIGHT + sum(heights)), "white")
    _write(sheet, 0, f"{LEGEND} White: truth.")
    top = _LINE_HEIGHT
    for (name, tiles), height in zip(groups.items(), heights, strict=True):
        _write(sheet, top, name)
        for place, tile in enumerate(tiles):
            row, column = divmod(place, _COLUMNS)
            sheet.paste(tile, (column * (_WIDTH + _GAP), top + _LINE_HEIGHT + row * (_TILE_HEIGHT + _GAP)))
        top += height
    return sheet


def _caption(score: ImageScore) -> str:
    if score.refusal is not None:
        return f"refused: {score.refusal}"
    parts = [f"IoU {score.iou:.0f}"] if score.iou is not None else []
    if score.boundary_error is not None:
        parts.append(f"off by {score.boundary_error:.2f} radii")
    return ", ".join([*parts, f"confidence {score.confidence:.2f}"])


def _write(picture: Image.Image, top: int, text: str) -> None:
    ImageDraw.Draw(picture).text((2, top + 1), text, "black", font_size=_FONT_SIZE)
