"""Draws detection error trade-offs, on the usual axes of normal deviates."""

from itertools import cycle
from statistics import NormalDist

from PIL import Image, ImageDraw

from irisfast.evaluation.error_rates import ErrorRates

_SIZE, _LEFT, _TOP, _RIGHT, _BOTTOM = (640, 480), 64, 16, 620, 430
_FALSE_TICKS, _MISSED_TICKS = (1e-4, 1e-3, 0.01, 0.1, 1, 5, 20, 50), (0.01, 0.1, 1, 5, 20, 50)  # in percent
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_FONT_SIZE, _LINE_HEIGHT = 13, 18


def draw_det(sets: dict[str, ErrorRates]) -> Image.Image:
    """A curve for each set. It ends at one false match, and a rate of zero lies on the axis."""
    picture = Image.new("RGB", _SIZE, "white")
    draw = ImageDraw.Draw(picture)

    def write(x: float, y: float, text: str, anchor: str, colour: str = "black") -> None:
        draw.text((x, y), text, colour, anchor=anchor, font_size=_FONT_SIZE)

    def point(false: float, missed: float) -> tuple[float, float]:
        return _place(false, _FALSE_TICKS, _LEFT, _RIGHT), _place(missed, _MISSED_TICKS, _BOTTOM, _TOP)

    for tick in _FALSE_TICKS:
        draw.line([point(tick, 0), point(tick, 100)], "#dddddd")
        write(point(tick, 0)[0], _BOTTOM + 6, f"{tick:g}", "ma")
    for tick in _MISSED_TICKS:
        draw.line([point(0, tick), point(100, tick)], "#dddddd")
        write(_LEFT - 6, point(0, tick)[1], f"{tick:g}", "rm")
    write((_LEFT + _RIGHT) / 2, _SIZE[1] - 6, "False matches, %", "md")
    write(_LEFT + 6, _TOP + 4, "Mates missed, %", "la")
    for line, ((name, rates), colour) in enumerate(zip(sets.items(), cycle(_COLOURS), strict=False)):
        steps, before = [], 100.0
        for false, missed in rates.det:
            steps += [point(before, missed), point(before := max(false, 100 / rates.strangers), missed)]
        draw.line(steps, colour, 3)
        label = " ".join(f"{name}: equal error rate {rates.eer:.2f} %".split())
        write(_RIGHT - 6, _TOP + 4 + line * _LINE_HEIGHT, label, "ra", colour)
    return picture


def _place(percent: float, ticks: tuple[float, ...], start: int, end: int) -> float:
    low, high, at = (
        NormalDist().inv_cdf(value / 100)
        for value in (ticks[0], ticks[-1], min(max(percent, ticks[0]), ticks[-1]))
    )
    return start + (end - start) * (at - low) / (high - low)
