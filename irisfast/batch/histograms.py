"""Distributions for the report, counted in bounded memory and drawn as SVG."""

import math
from collections import Counter

import numpy as np

_BINS = 40
_WIDTH, _HEIGHT, _AXIS = 280, 90, 18
_SMALLEST_BAR = 2  # so that one outlier among a million still shows


class Histogram:
    """Counts values to a hundredth, so its memory follows their range and not their number."""

    def __init__(self) -> None:
        self.hundredths: Counter[int] = Counter()

    def add(self, value: float) -> None:
        if math.isfinite(value):
            self.hundredths[round(100 * value)] += 1

    @property
    def count(self) -> int:
        return self.hundredths.total()


def draw_histogram(name: str, histogram: Histogram, limits: tuple[float, float] | None, outside: int) -> str:
    """A figure whose bars are coloured where they lie outside the `limits`."""
    hundredths, counts = np.array(sorted(histogram.hundredths.items())).T
    median = hundredths[np.searchsorted(counts.cumsum(), counts.sum() / 2)] / 100
    # Bins of whole hundredths, or rounding would comb the bars.
    step = int(hundredths[-1] - hundredths[0]) // _BINS + 1
    heights = np.bincount((hundredths - hundredths[0]) // step, counts)
    low, high = limits or (-math.inf, math.inf)
    width, bars = _WIDTH / len(heights), []
    for index in np.flatnonzero(heights):
        first = (hundredths[0] + index * step) / 100
        last = first + (step - 1) / 100
        height = max(_SMALLEST_BAR, _HEIGHT * heights[index] / heights.max())
        kind = "inside" if low <= (first + last) / 2 <= high else "outside"
        bars.append(
            f'<rect class="{kind}" x="{index * width:.1f}" '
            f'y="{_HEIGHT - height:.1f}" width="{width - 1:.1f}" height="{height:.1f}">'
            f"<title>{first:.2f} to {last:.2f}: {heights[index]:,.0f}</title></rect>"
        )
    title, note = name.replace("_", " ").capitalize(), f"median {median:.2f} of {counts.sum():,}"
    if limits:
        wanted = f"{low:g} to {high:g}" if math.isfinite(low) else f"{high:g} or less"
        wanted = f"{low:g} or more" if math.isinf(high) else wanted
        note += f"<br>{outside:,} outside the limits, {wanted}"
    baseline = _HEIGHT + _AXIS - 4
    return (
        f"<figure><b>{title}</b>"
        f'<svg role="img" aria-label="{title}" viewBox="0 0 {_WIDTH} {_HEIGHT + _AXIS}">'
        f'{"".join(bars)}<text y="{baseline}">{hundredths[0] / 100:g}</text>'
        f'<text x="{_WIDTH}" y="{baseline}" text-anchor="end">{hundredths[-1] / 100:g}</text></svg>'
        f"<figcaption><small>{note}</small></figcaption></figure>"
    )
