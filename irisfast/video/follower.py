"""Follows one eye from frame to frame.

The pupil is measured on the edges of every frame. The limbus and the lids come from the segmenter,
and are carried along with the pupil until the eye stops looking as it did then.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irisfast.arrays import Bytes
from irisfast.methods.neural import Neural
from irisfast.models import Model
from irisfast.shapes import Ellipse, Eyelids, Lid
from irisfast.stages.networks import Outlines
from irisfast.stages.places import Place, same_eye
from irisfast.video.glimpses import Glimpse, Surroundings
from irisfast.video.pupils import Pupil, Style, follow, measure, share_between
from irisfast.video.reference import SURE, Reference
from irisfast.video.results import Eye

# Changes in a glimpse. The second is about what a lid makes by moving a twentieth of the iris's height.
_STIRRED, _CHANGED, _TRANSFORMED = 0.1, 0.25, 0.8
# The least likeness of the surroundings for a blink to begin, and for one to go on.
_SAME_FACE, _STILL_A_FACE = 0.7, 0.4
_HOPELESS = -3  # log odds of an open eye that no edge could outweigh
_SUDDEN = 0.08  # a change in diameter that no pupil makes between two frames
_WHOLE_DOUBTS, _PARTIAL_DOUBTS = 3, 30  # frames after which such a change is believed
# An iris nearer than this to the frame's edge, in radii, has its pupil cut by it.
_FRAME_MARGIN = 0.25

_NEARBY = 4  # in iris radii: how far an eye is looked for around the place where it was


class Follower:
    """The state of one eye.

    Attributes:
        eye: The result for the latest frame.
        iris: Where the iris was when the eye was last open.
        frames_open: In how many frames the eye has been open.
        frames_away: For how many frames it has not been open.
    """

    iris: Ellipse
    _reference: Reference
    _outlines: Outlines  # from the segmenter's latest look at the open eye
    _openness: float  # likewise
    _glimpse: Glimpse  # of the frame that the segmenter last ran on
    _checked: Glimpse  # of the frame of a blink that the locator last ran on
    _surroundings: Surroundings
    _velocity: tuple[float, float]  # of the iris, in pixels a frame

    def __init__(self, number: int, method: Neural, model: Model, grey: Bytes, outlines: Outlines) -> None:
        self._method, self._model = method, model
        self.eye = Eye(number, "lost")
        self.frames_open = self.frames_away = 0
        self._pupil: Pupil | None = None  # the latest that was measured
        self._doubts = 0  # how many have been refused since
        self._start(grey, outlines, measure(grey, outlines, None))

    @property
    def travel(self) -> float:
        """How far the iris moved in its last step, in pixels."""
        return math.hypot(*self._velocity)

    def is_near(self, iris: Ellipse) -> bool:
        """Whether `iris` is within the reach of this eye's movements."""
        reach = _NEARBY * max(self.iris.radius, iris.radius)
        return math.hypot(iris.x - self.iris.x, iris.y - self.iris.y) < reach

    def resume(self, grey: Bytes, outlines: Outlines, evidence: float) -> None:
        """Takes up the lost eye where a search of the whole frame has found it with these log odds."""
        pupil = measure(grey, outlines, self._reference.pupil)
        if evidence >= SURE or self._reference.pupil is None or (pupil and pupil.is_whole):
            self._start(grey, outlines, pupil)

    def advance(self, grey: Bytes, others: Sequence[Ellipse]) -> None:
        """Moves on to the next frame. `others` are the other eyes' irises, which this one must not take."""
        if self.eye.state == "open":
            before = self.iris
            self._follow(grey, others)
            if self.eye.state == "open":
                self._velocity = self.iris.x - before.x, self.iris.y - before.y
        elif self.eye.state == "blink":
            self._await_opening(grey, others)
        is_open = self.eye.state == "open"
        self.frames_open += is_open
        self.frames_away = 0 if is_open else self.frames_away + 1

    def lose(self) -> None:
        """Gives the eye up until a search of the whole frame finds it."""
        self.eye = Eye(self.eye.id, "lost")

    def look(self, grey: Bytes, place: Place, followed: Pupil | None = None) -> bool:
        """Runs the segmenter at `place`, and takes up what it sees if that is an open or half-shut eye.

        `followed` is the pupil, if it has been followed into this frame already.
        """
        seen = self._method.refine(grey, self._model, place)
        evidence = place.odds + seen.open_odds
        if (
            seen.outlines
            and seen.open_odds > _HOPELESS
            and self._take_up(grey, seen.outlines, evidence, followed)
        ):
            return True
        self._glimpse = Glimpse.of(grey, self.iris)
        if seen.closed_odds > 0 > seen.open_odds and same_eye(place.circle, self.iris):
            self._surroundings = Surroundings(grey, self.iris)
        return False

    def _follow(self, grey: Bytes, others: Sequence[Ellipse]) -> None:
        """The eye was open in the frame before."""
        before, anchor, iris = self.eye.pupil, self._outlines, self.iris
        assert before is not None
        last = self._pupil if self.eye.pupil_diameter else None
        lids = _moved_lids(anchor.eyelids, iris.x - anchor.iris.x, iris.y - anchor.iris.y)
        style = self._pupil.style if self._pupil else Style(anchor.pupil)
        pupil = follow(grey, Outlines(before, iris, lids), style)
        if pupil and last:
            iris = _moved(iris, pupil.ellipse.x - before.x, pupil.ellipse.y - before.y)
        x, y, change = self._glimpse.change(grey, iris.x, iris.y)
        if change < _CHANGED and pupil and last and pupil.continues(last):
            self._report_open(iris, pupil.ellipse, pupil)
        elif change < _CHANGED and not pupil and not last:
            dx, dy = x - anchor.iris.x, y - anchor.iris.y
            self._report_open(_moved(anchor.iris, dx, dy), _moved(anchor.pupil, dx, dy), None)
        else:
            # The eye may have jumped. The locator costs a tenth of a look in the wrong place.
            is_followed = pupil and change < _TRANSFORMED
            place = None if is_followed else self._find_nearby(grey, others)
            if (place and self.look(grey, place)) or self.look(grey, Place(iris, 0), pupil):
                return
            if pupil and last and change < _TRANSFORMED and pupil.is_plainly(last):
                self._glimpse = Glimpse.of(grey, iris)
                self._report_open(iris, pupil.ellipse, pupil)
            else:
                self._blink_or_lose(grey)

    def _await_opening(self, grey: Bytes, others: Sequence[Ellipse]) -> None:
        """The eye was in a blink in the frame before."""
        x, y = self.iris.x, self.iris.y
        if self._checked.change(grey, x, y)[2] < _STIRRED:
            return
        place = self._find_nearby(grey, others)
        if place is None:
            # The locator misses some eyes, so look also if this one has changed much or is as it was.
            change = self._glimpse.change(grey, x, y)[2]
            as_before = self._reference.glimpse.change(grey, x, y)[2] < _TRANSFORMED
            if change > (_CHANGED if as_before else _TRANSFORMED):
                place = Place(self.iris, 0)
        if not (place and self.look(grey, place)):
            self._blink_or_lose(grey)

    def _find_nearby(self, grey: Bytes, others: Sequence[Ellipse]) -> Place | None:
        """The likeliest iris near the last one, if it is more likely than not."""
        x, y, reach = self.iris.x, self.iris.y, _NEARBY * self.iris.radius
        left, top = max(int(x - reach), 0), max(int(y - 0.75 * reach), 0)
        part = grey[top : max(int(y + 0.75 * reach), 0), left : max(int(x + reach), 0)]
        if min(part.shape) < self.iris.radius:
            return None
        for place in self._method.find(np.ascontiguousarray(part), self._model):
            circle = _moved(place.circle, left, top)
            if place.odds > 0 and not any(same_eye(circle, other) for other in others):
                return Place(circle, place.odds)
        return None

    def _take_up(self, grey: Bytes, outlines: Outlines, evidence: float, followed: Pupil | None) -> bool:
        """Reports the eye as these outlines have it, unless they disagree with what is known of it."""
        reference, whole_pupil = self._reference, outlines.pupil
        view = Reference.of(grey, outlines, measure(grey, outlines, reference.pupil, followed))
        if reference.is_lowered(view):
            # The segmenter shrinks what the lids have narrowed, so take the sizes from before.
            whole_pupil = reference.pupil.ellipse if reference.pupil else whole_pupil
            view = replace(view, openness=min(view.openness, view.gap / (2 * reference.iris.extents[1])))
            if view.pupil and self._is_cut(view.pupil):
                view = replace(view, pupil=None)
        if view.pupil is None and _hides_pupil(outlines, whole_pupil):
            if evidence <= 0:
                return False
            self._report_blink(grey, view.openness)
            self._glimpse, self._surroundings = self._checked, Surroundings(grey, self.iris)
            return True
        if not reference.admits(view, evidence):
            return False
        if reference.gives_way_to(view, evidence):
            self._reference = view
        self._adopt(grey, outlines, view)
        return True

    def _is_cut(self, pupil: Pupil) -> bool:
        """Whether a pupil under lowered lids has changed so suddenly that the lids must be the cause."""
        if self._pupil is None:
            return False
        growth = pupil.diameter / self._pupil.diameter - 1
        # A pupil does widen behind shut lids.
        is_sudden = growth < -_SUDDEN or (
            growth > _SUDDEN and self.eye.state == "open" and not pupil.is_whole
        )
        self._doubts += is_sudden
        return is_sudden and self._doubts <= (_WHOLE_DOUBTS if pupil.is_whole else _PARTIAL_DOUBTS)

    def _start(self, grey: Bytes, outlines: Outlines, pupil: Pupil | None) -> None:
        self._velocity = 0.0, 0.0
        self._reference = Reference.of(grey, outlines, pupil)
        self._adopt(grey, outlines, self._reference)
        if not pupil and _hides_pupil(outlines, outlines.pupil):
            self._report_blink(grey, self._openness)

    def _adopt(self, grey: Bytes, outlines: Outlines, view: Reference) -> None:
        self._outlines, self._glimpse, self._openness = outlines, view.glimpse, view.openness
        self._surroundings = Surroundings(grey, outlines.iris)
        self._report_open(outlines.iris, view.pupil.ellipse if view.pupil else outlines.pupil, view.pupil)

    def _report_open(self, iris: Ellipse, outline: Ellipse, pupil: Pupil | None) -> None:
        self.iris = iris
        if pupil:
            self._pupil, self._doubts = pupil, 0
        self.eye = Eye(self.eye.id, "open", outline, iris, self._openness, pupil.diameter if pupil else None)

    def _report_blink(self, grey: Bytes, openness: float) -> None:
        self.eye = Eye(self.eye.id, "blink", openness=openness)
        self._checked = Glimpse.of(grey, self.iris)

    def _blink_or_lose(self, grey: Bytes) -> None:
        """No iris shows. It is a blink if the face is still there, and the eye was not leaving the frame."""
        x, y = self.iris.x + self._velocity[0], self.iris.y + self._velocity[1]
        room = min(x, y, grey.shape[1] - 1 - x, len(grey) - 1 - y)
        least = _STILL_A_FACE if self.eye.state == "blink" else _SAME_FACE
        if room > _FRAME_MARGIN * self.iris.radius and self._surroundings.likeness(grey) > least:
            self._report_blink(grey, 0.0)
        else:
            self.lose()


def _hides_pupil(outlines: Outlines, whole: Ellipse) -> bool:
    """Whether the lids leave less than half the height of the `whole` pupil."""
    mapped = outlines.pupil
    return share_between(outlines.eyelids, mapped) * mapped.extents[1] < 0.5 * max(
        whole.extents[1], mapped.extents[1]
    )


def _moved(e: Ellipse, dx: float, dy: float) -> Ellipse:
    return Ellipse(e.x + dx, e.y + dy, e.rx, e.ry, e.angle)


def _moved_lids(lids: Eyelids, dx: float, dy: float) -> Eyelids:
    return Eyelids(
        *(Lid(lid.x + dx, lid.y + dy, lid.slope, lid.curvature) for lid in (lids.upper, lids.lower))
    )
