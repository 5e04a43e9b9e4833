"""What an eye looks like when it is wide open, and whether a new sighting agrees with that.

On half-shut lids the networks may take a row of lashes for a small iris, or the last sliver of a
pupil for the whole. One still picture cannot show that, but the frames before it can.
"""

from dataclasses import dataclass

from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse
from irisfast.stages.networks import Outlines
from irisfast.video.glimpses import Glimpse
from irisfast.video.pupils import Pupil, share_between

SURE = 5  # log odds of an open eye, from both networks, that need no support from the picture
_SIZE_LEEWAY = 1.33  # between two sightings of one iris
_LOWERED, _AS_OPEN = 0.8, 0.95  # of the gap between the lids
_SAME, _ALIKE, _AKIN = 0.25, 0.5, 0.75  # differences between glimpses


@dataclass(frozen=True)
class Reference:
    """The latest clear view of an eye."""

    iris: Ellipse
    pupil: Pupil | None  # None for an eye whose pupil does not show, such as a dark one in daylight
    openness: float
    gap: float  # the height of iris between the lids, in pixels
    glimpse: Glimpse

    @classmethod
    def of(cls, grey: Bytes, outlines: Outlines, pupil: Pupil | None) -> "Reference":
        """The eye as it is in this frame."""
        iris = outlines.iris
        openness = share_between(outlines.eyelids, iris)
        return cls(iris, pupil, openness, 2 * openness * iris.extents[1], Glimpse.of(grey, iris))

    def admits(self, view: "Reference", evidence: float) -> bool:
        """Whether a sighting with these log odds is this eye, open."""
        # Major axes, which a turn of the eye does not shorten.
        scale = max(view.iris.rx, view.iris.ry) / max(self.iris.rx, self.iris.ry)
        difference, pupil = self.glimpse.difference(view.glimpse), view.pupil
        if difference < _SAME or (pupil and self.pupil and pupil.is_plainly(self.pupil)):
            return True
        if scale < 1 / _SIZE_LEEWAY:
            return evidence >= 2 * SURE
        if evidence >= SURE:
            return True
        if scale > _SIZE_LEEWAY:
            return evidence > 0 and (self.pupil is None or (pupil is not None and pupil.is_whole))
        if pupil and self.pupil and pupil.contrast > self.pupil.contrast / 2:
            return True
        # A pupil that has vanished speaks for shut lids. One that never showed says nothing.
        return evidence > 0 and difference < (_ALIKE if self.pupil else _AKIN)

    def is_lowered(self, view: "Reference") -> bool:
        """Whether the lids have come down in `view`. An eye that is only further away looks the same."""
        is_narrower = view.gap < _LOWERED * self.gap
        return is_narrower and self.glimpse.difference(view.glimpse) >= _SAME

    def gives_way_to(self, view: "Reference", evidence: float) -> bool:
        """Whether `view` is clear enough to become the reference."""
        if view.pupil and view.pupil.is_whole:
            return True
        is_as_open = view.gap > _AS_OPEN * self.gap or self.glimpse.difference(view.glimpse) < _SAME / 2
        return is_as_open and (self.pupil is None or evidence >= SURE)
