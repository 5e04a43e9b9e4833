"""Decides whether a frame's edges show enough of a pupil to measure it."""

import math
from dataclasses import replace
from typing import NamedTuple

from irisfast._core.video import measure_pupil
from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse
from irisfast.stages.networks import Outlines

# This share of the outline must lie on an edge of this many grey levels.
_LEAST_SHOWN, _LEAST_CONTRAST = 0.5, 3
_WHOLE = 0.8
_SMALLEST = 2  # radius in pixels
_WIDEST = 0.92  # of the iris; a wider outline is the limbus


class Pupil(NamedTuple):
    """A pupil that was measured on a frame's edges."""

    ellipse: Ellipse
    shown: float  # the share of its outline that lies on an edge
    contrast: float  # in grey levels
    bright: bool  # whether it is brighter than the iris

    @property
    def diameter(self) -> float:
        """The major axis."""
        return 2 * max(self.ellipse.rx, self.ellipse.ry)

    @property
    def is_whole(self) -> bool:
        """Whether no more is hidden than a glint or a few lashes would hide."""
        return self.shown >= _WHOLE

    def continues(self, last: "Pupil") -> bool:
        """Whether this is much as it was a frame ago. If not, a lid may have reached it."""
        return abs(self.ellipse.radius / last.ellipse.radius - 1) < 0.05 and self.shown > last.shown - 0.15


def measure(grey: Bytes, expected: Outlines, bright: bool) -> Pupil | None:
    """The dark or `bright` pupil near the expected one, or None if too little of its edge shows."""
    guess, iris, lids = expected
    if (found := measure_pupil(grey, guess, lids, bright)) is None:
        return None
    ellipse, shown, contrast = found
    is_clear = shown >= _LEAST_SHOWN and contrast >= _LEAST_CONTRAST
    fits = _SMALLEST <= ellipse.radius <= _WIDEST * iris.radius
    return Pupil(ellipse, shown, contrast, bright) if is_clear and fits else None


def measure_afresh(
    grey: Bytes, mapped: Outlines, known: Pupil | None, followed: Pupil | None = None
) -> Pupil | None:
    """Measures the pupil that the segmenter has mapped, be it dark or bright.

    `known` is this eye's pupil when it last showed clearly. `followed` is the pupil, if it has been
    followed into this frame already.
    """
    bright = known is not None and known.bright
    pupil = (
        followed
        and _gap(followed.ellipse, mapped.pupil) < followed.ellipse.radius
        and measure(grey, mapped._replace(pupil=followed.ellipse), followed.bright)
    )
    if pupil:
        return pupil
    if pupil := measure(grey, mapped, bright):
        if pupil.is_whole or known is None:
            return pupil
        # The segmenter flattens a half-hidden pupil, so take the proportions from the clear view.
        guess = replace(known.ellipse, x=pupil.ellipse.x, y=pupil.ellipse.y)
        return measure(grey, mapped._replace(pupil=guess), bright) or pupil
    pupil = measure(grey, mapped, not bright)
    return pupil if pupil and (bright or _is_no_glint(pupil, mapped)) else None


def _is_no_glint(pupil: Pupil, mapped: Outlines) -> bool:
    """Whether a bright disc is the pupil itself, and not a lamp mirrored in front of it."""
    disc, iris = pupil.ellipse, mapped.iris
    fills_pupil = disc.radius > 0.8 * mapped.pupil.radius and disc.radius > 0.2 * iris.radius
    return fills_pupil and pupil.shown > 0.65 and _gap(disc, iris) < 0.25 * iris.radius


def _gap(a: Ellipse, b: Ellipse) -> float:
    return math.hypot(a.x - b.x, a.y - b.y)
