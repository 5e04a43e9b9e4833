"""The default method: one small network finds the eye, and a second one maps it. See docs/neural.md."""

import math
from dataclasses import dataclass
from typing import ClassVar

from irisfast._core.network import paint_maps, snap_pupil
from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError, Reason
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Region, Segmentation
from irisfast.shapes import Ellipse
from irisfast.stages.networks import RAYS, Sighting, look, networks
from irisfast.stages.parameters import number, number_or_none, switch, whole
from irisfast.stages.places import (
    LIKELY_ODDS,
    MOST_PLACES,
    Place,
    is_small,
    locate,
    locate_at_every_size,
    same_eye,
)

# Log odds. Below these, the segmenter could not make up the difference.
_HOPELESS_PLACE, _HOPELESS_SIGHTING = -3, -2
# A result that is less sure than this gains from a second look, even if its crop was nearly in place.
_SURE, _SLIP_IN_DOUBT = 0.97, 0.05
_WIDE_SEARCH = 2  # log odds more, since chance offers more among the many places of a whole photo
_ABOUT_ONE_SIZE = 0.83  # the two irises of one face differ by less than this ratio


@dataclass(frozen=True)
class Neural(Method):
    """Two small networks: a locator finds places that may hold an iris, and a segmenter maps each.

    Attributes:
        min_evidence: What the two networks' log odds of an open eye must add up to. Higher refuses more.
            A search at every size asks for 2 more.
        candidates: How many of the locator's places may turn out to hold no eye before the whole frame
            is given up, and only small irises are sought.
        max_slip: An iris that turns out further than this from the locator's place, in iris radii, is
            mapped again. None takes what the model was trained for.
        snap_pupil: Whether the pupil is refitted to the image's own edges.
        min_confidence: A result with a lower `confidence` is refused, with the reason "unsure".

    Raises:
        ArgumentError: A parameter is out of range. The message names it.
    """

    name: ClassVar[str] = "neural"
    trained: ClassVar[bool] = True

    min_evidence: float = number(1.5)
    candidates: int = whole(2, 1, MOST_PLACES)
    max_slip: float | None = number_or_none(0)
    snap_pupil: bool = switch(True)
    min_confidence: float = number(0.5, 0, 1)

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        return self.segment_and_count(grey, model)[0]

    def segment_and_count(self, grey: Bytes, model: Model | None) -> tuple[Segmentation, int]:
        assert model is not None
        search = _Search(self, grey, model)
        places = self.find(grey, model)
        if places and not is_small(places[0], grey.shape):
            search.visit(places, self.min_evidence, self.candidates)
        if not search.eyes:
            search.visit(self.find_all(grey, model, places), self.min_evidence + _WIDE_SEARCH)
        if not search.eyes:
            raise IrisNotFoundError(*search.refusal)
        # Between eyes of one size, the choice must not flip from one frame to the next.
        least = _ABOUT_ONE_SIZE * max(_size(eye.iris) for eye in search.eyes)
        return min((eye for eye in search.eyes if _size(eye.iris) >= least), key=_across), len(search.eyes)

    def segment_all(self, grey: Bytes, model: Model | None) -> list[Segmentation]:
        assert model is not None
        search = _Search(self, grey, model)
        search.visit(self.find_all(grey, model), self.min_evidence + _WIDE_SEARCH)
        return sorted(search.eyes, key=_across)

    def find(self, grey: Bytes, model: Model) -> list[Place]:
        """The places that may hold an iris, as the whole frame shows them, the likeliest first."""
        return locate(networks(model)[0], grey, MOST_PLACES, _HOPELESS_PLACE)

    def find_all(self, grey: Bytes, model: Model, found: list[Place] | None = None) -> list[Place]:
        """As `find`, with the small irises too. `found` is what `find` gave, if it has been called."""
        large = self.find(grey, model) if found is None else found
        return locate_at_every_size(networks(model)[0], grey, large)

    def refine(self, grey: Bytes, model: Model, place: Place) -> Sighting:
        """What the segmenter makes of one place."""
        segmenter = networks(model)[1]
        seen = look(segmenter, grey, place.circle)
        max_slip = self.max_slip
        if max_slip is None:
            max_slip = segmenter.max_slip if seen.confidence >= _SURE else _SLIP_IN_DOUBT
        # Once only: with further looks, a doubtful outline can drift off the iris.
        if seen.outlines and seen.open_odds > _HOPELESS_SIGHTING and seen.slip > max_slip:
            again = look(segmenter, grey, seen.outlines.iris)
            # A first look that was within the segmenter's reach is as good a witness as the second.
            return seen if seen.slip <= segmenter.max_slip and seen.confidence > again.confidence else again
        return seen

    def finish(self, grey: Bytes, model: Model, seen: Sighting) -> Segmentation:
        """The result for an open eye's outlines, or IrisNotFoundError if it is unsure or hidden."""
        assert seen.outlines is not None
        # A borrowed calibration orders results well, but is no ground for refusing them.
        if seen.confidence < self.min_confidence and networks(model)[1].calibration:
            raise IrisNotFoundError(
                f"unsure of the borders: the confidence is {seen.confidence:.2f}", "unsure"
            )
        mapped, iris, eyelids = seen.outlines
        pupil = snap_pupil(grey, mapped, iris, eyelids, RAYS) if self.snap_pupil else mapped
        # The image's edge runs through the middle of the pupil's blurred rim, which is no usable iris.
        growth = max(mapped.radius / pupil.radius, 1)
        hole = Ellipse(pupil.x, pupil.y, growth * pupil.rx, growth * pupil.ry, pupil.angle)
        if not (painted := paint_maps(seen.maps, seen.window, hole, iris, grey)):
            raise IrisNotFoundError("the iris is hidden", "hidden")
        return Segmentation(
            pupil, iris, eyelids, Region(*painted, (len(grey), grey.shape[1])), seen.confidence
        )


class _Search:
    """Goes through places, and keeps the eyes that it finds and the best reason for finding none."""

    def __init__(self, method: Neural, grey: Bytes, model: Model) -> None:
        self._method, self._grey, self._model = method, grey, model
        self.eyes: list[Segmentation] = []
        self.refusal: tuple[str, Reason] = "no eye in the picture", "no_eye"
        self._visited: list[Place] = []
        self._refused: list[Ellipse] = []  # eyes, within which nothing smaller is an eye

    def visit(self, places: list[Place], least_evidence: float, patience: float = math.inf) -> None:
        """The unlikely `places` come last. It stops after `patience` places have given nothing."""
        for place in places:
            if patience <= 0 or (self.eyes and place.odds < LIKELY_ODDS):
                break
            if place not in self._visited and not self._is_known(place.circle):
                self._visited.append(place)
                patience -= not self._holds_eye(place, least_evidence)

    def _is_known(self, iris: Ellipse) -> bool:
        return any(same_eye(iris, eye.iris) for eye in self.eyes) or any(
            same_eye(iris, eye) and _size(iris) < _size(eye) / 2 for eye in self._refused
        )

    def _holds_eye(self, place: Place, least_evidence: float) -> bool:
        method, seen = self._method, self._method.refine(self._grey, self._model, place)
        if seen.outlines and place.odds + seen.open_odds >= least_evidence:
            if self._is_known(seen.outlines.iris):
                return False
            try:
                self.eyes.append(method.finish(self._grey, self._model, seen))
            except IrisNotFoundError as error:
                self._refuse(place, str(error), error.reason)
            else:
                return True
        elif seen.closed_odds > 0 and place.odds + seen.closed_odds >= 0:
            self._refuse(place, "the eye is closed", "closed")
        return False

    def _refuse(self, place: Place, message: str, reason: Reason) -> None:
        if not self._refused:
            self.refusal = message, reason
        self._refused.append(place.circle)


def _size(iris: Ellipse) -> float:
    """The longer radius, which a sideways gaze does not shorten."""
    return max(iris.rx, iris.ry)


def _across(eye: Segmentation) -> float:
    return eye.iris.x
