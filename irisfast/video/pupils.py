"""Decides whether a frame's edges show enough of a pupil to measure it."""

import math
from typing import NamedTuple

from irisfast._core.video import measure_pupil
from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse, Eyelids
from irisfast.stages.networks import Outlines

# This share of the outline must lie on an edge of this many grey levels.
_LEAST_SHOWN, _LEAST_CONTRAST = 0.5, 3
_WHOLE, _FLAWLESS = 0.8, 0.9
_LEEWAY = 1.4  # between the expected radius and that of a partly hidden pupil
# Radii in pixels. Blur swells a pupil below the first. Below the second, any arc fits some ellipse.
_SMALLEST, _SMALL = 3.5, 5
_WIDEST = 0.92  # of the iris; a wider outline is the limbus


class Style(NamedTuple):
    """How to measure one eye's pupil. It is chosen when the segmenter runs, and then kept."""

    shape: Ellipse  # lends its proportions where part of the outline is hidden
    bright: bool = False  # the pupil is brighter than the iris
    soft: bool = False  # its edge is blurred or faint


class Pupil(NamedTuple):
    """A pupil that was measured on a frame's edges."""

    ellipse: Ellipse
    shown: float  # the share of its outline that lies on an edge
    contrast: float  # in grey levels
    style: Style

    @property
    def diameter(self) -> float:
        """The major axis."""
        return 2 * max(self.ellipse.rx, self.ellipse.ry)

    @property
    def is_whole(self) -> bool:
        """Whether no more is hidden than a glint or a few lashes would hide."""
        return self.shown >= _WHOLE

    def is_plainly(self, known: "Pupil") -> bool:
        """Whether this is beyond doubt the `known` pupil, in full view, whatever the networks may say."""
        is_alike = self.contrast > known.contrast / 2 and 1 / 1.25 < self.diameter / known.diameter < 1.25
        return self.shown >= _FLAWLESS and is_alike

    def continues(self, last: "Pupil") -> bool:
        """Whether this is much as it was a frame ago. If not, a lid may have reached it."""
        return abs(self.ellipse.radius / last.ellipse.radius - 1) < 0.05 and self.shown > last.shown - 0.15


def share_between(lids: Eyelids, outline: Ellipse) -> float:
    """How much of the outline's height, at its middle, lies between the lids."""
    half = outline.extents[1]
    top, bottom = max(lids.upper(outline.x), outline.y - half), min(lids.lower(outline.x), outline.y + half)
    return min(max((bottom - top) / (2 * half), 0.0), 1.0)


def follow(grey: Bytes, expected: Outlines, style: Style) -> Pupil | None:
    """The pupil near the expected one, or None if too little of its edge shows."""
    guess, iris, lids = expected
    if (found := measure_pupil(grey, guess, style.shape, lids, style.bright, style.soft)) is None:
        return None
    ellipse, shown, contrast = found
    is_clear = shown >= (_WHOLE if ellipse.radius < _SMALL else _LEAST_SHOWN) and contrast >= _LEAST_CONTRAST
    fits = _SMALLEST <= ellipse.radius <= _WIDEST * iris.radius
    # Half an outline of quite another size than expected is more likely the rim of a reflection.
    is_expected = shown >= _WHOLE or 1 / _LEEWAY < ellipse.radius / guess.radius < _LEEWAY
    return Pupil(ellipse, shown, contrast, style) if is_clear and fits and is_expected else None


def measure(
    grey: Bytes, mapped: Outlines, known: Pupil | None, followed: Pupil | None = None
) -> Pupil | None:
    """Measures the pupil that the segmenter has mapped, be it dark or bright, sharp or soft.

    `known` is this eye's pupil when it last showed clearly. `followed` is the pupil, if it has been
    followed into this frame already.
    """
    # The segmenter misjudges a half-hidden pupil. A whole one in about the same gaze is the better model.
    shape = mapped.pupil
    if known and known.is_whole and _gap(known.ellipse, mapped.pupil) < mapped.iris.radius / 2:
        shape = known.ellipse
    usual = known.style if known else Style(shape)
    expected = mapped
    if followed and _gap(followed.ellipse, mapped.pupil) < followed.ellipse.radius:
        expected = mapped._replace(pupil=followed.ellipse)
    # The wider filter would blur the edge of a lid, or the limbus, into the pupil's.
    is_clear_of_lids = share_between(mapped.eyelids, mapped.pupil) > 0.9
    may_be_soft = mapped.pupil.radius < 0.65 * mapped.iris.radius and (usual.soft or is_clear_of_lids)
    for bright in (usual.bright, not usual.bright):
        pupil = follow(grey, expected, Style(shape, bright))
        if may_be_soft and not (pupil and pupil.is_whole):
            soft = follow(grey, mapped, Style(shape, bright, soft=True))
            if soft and (pupil is None or soft.shown > pupil.shown + 0.15):
                pupil = soft
        if pupil and (not bright or usual.bright or _is_no_glint(pupil, mapped)):
            return pupil
    return followed if followed and known and followed.is_plainly(known) else None


def _is_no_glint(pupil: Pupil, mapped: Outlines) -> bool:
    """Whether a bright disc is the pupil itself, and not a lamp mirrored in front of it."""
    disc, iris = pupil.ellipse, mapped.iris
    fills_pupil = disc.radius > 0.8 * mapped.pupil.radius and disc.radius > 0.2 * iris.radius
    return fills_pupil and pupil.shown > 0.65 and _gap(disc, iris) < 0.25 * iris.radius


def _gap(a: Ellipse, b: Ellipse) -> float:
    return math.hypot(a.x - b.x, a.y - b.y)
