"""What an eye looks like when it is wide open, and whether a new sighting agrees with that.

On half-shut lids the networks may take a row of lashes for a small iris, or the last sliver of a
pupil for the whole. One still picture cannot show that, but the frames before it can.
"""

from dataclasses import dataclass

from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse, Eyelids
from irisfast.stages.networks import Outlines
from irisfast.video.glimpses import Glimpse
from irisfast.video.pupils import Pupil

SURE = 5  # log odds of an open eye, from both networks, that need no support from the picture
_SIZE_LEEWAY = 1.33  # between two sightings of one iris
_LOWERED = 0.8  # of the usual openness
_ALIKE = 0.5  # a change in a glimpse


def share_between(lids: Eyelids, outline: Ellipse) -> float:
    """How much of the outline's height, at its middle, lies between the lids."""
    half = outline.extents[1]
    top, bottom = max(lids.upper(outline.x), outline.y - half), min(lids.lower(outline.x), outline.y + half)
    return min(max((bottom - top) / (2 * half), 0.0), 1.0)


@dataclass(frozen=True)
class Reference:
    """The latest clear view of an eye."""

    iris: Ellipse
    pupil: Pupil | None  # None for an eye whose pupil does not show, such as a dark one in daylight
    openness: float
    glimpse: Glimpse

    @classmethod
    def of(cls, grey: Bytes, outlines: Outlines, pupil: Pupil | None) -> "Reference":
        """The eye as it is in this frame."""
        iris = outlines.iris
        return cls(iris, pupil, share_between(outlines.eyelids, iris), Glimpse.of(grey, iris))

    def admits(self, grey: Bytes, iris: Ellipse, pupil: Pupil | None, evidence: float) -> bool:
        """Whether a sighting with these log odds is this eye, open."""
        # Major axes, which a turn of the eye does not shorten.
        scale = max(iris.rx, iris.ry) / max(self.iris.rx, self.iris.ry)
        if scale < 1 / _SIZE_LEEWAY:
            return evidence >= 2 * SURE
        if evidence >= SURE:
            return True
        if scale > _SIZE_LEEWAY:
            return evidence > 0 and (self.pupil is None or (pupil is not None and pupil.is_whole))
        if pupil and self.pupil and pupil.contrast > self.pupil.contrast / 2:
            return True
        # Without a pupil to miss, a shut eye must be told by the networks and its looks alone.
        return evidence > 0 and (
            self.glimpse.change(grey, iris.x, iris.y)[2] < (_ALIKE if self.pupil else 1.5 * _ALIKE)
        )

    def is_lowered(self, view: "Reference") -> bool:
        """Whether the lids have come down in `view`."""
        return view.openness * view.iris.radius < _LOWERED * self.openness * self.iris.radius

    def gives_way_to(self, view: "Reference", evidence: float) -> bool:
        """Whether `view` is clear enough to become the reference."""
        if view.pupil and view.pupil.is_whole:
            return True
        return not self.is_lowered(view) and (self.pupil is None or evidence >= SURE)
