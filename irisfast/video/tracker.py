"""Finds the eyes in a stream of frames, and keeps each id with its eye."""

import itertools
import math
from dataclasses import replace
from typing import NamedTuple

from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.methods.neural import Neural
from irisfast.models import Model
from irisfast.shapes import Ellipse
from irisfast.stages.networks import Outlines, Sighting
from irisfast.stages.places import same_eye
from irisfast.video.follower import Follower
from irisfast.video.glimpses import Scene
from irisfast.video.reference import SURE
from irisfast.video.results import Eye, State

# While no eye is missing, further ones are looked for in one frame of this many.
_SEARCH_INTERVAL = 6
# Something that passed for an eye in fewer frames than the first is dropped after the second.
_FLEETING, _PATIENCE = 3, 30
# A followed iris is already well centred, and a second pass of the segmenter would double the cost.
_MAX_SLIP = 0.2


class _Found(NamedTuple):
    outlines: Outlines
    evidence: float  # log odds

    @property
    def iris(self) -> Ellipse:
        return self.outlines.iris


class Tracker:
    """Takes the frames of one stream, in order."""

    def __init__(self, method: Neural, model: Model) -> None:
        self._method, self._model = method, model
        self._shape: tuple[int, ...] = ()
        self._followers: list[Follower] = []
        self._since_search = 0  # frames
        self._missing = 0  # eyes that were lost in the frame before

    def update(self, grey: Bytes) -> tuple[Eye, ...]:
        """The eyes in the next frame. Nothing keeps a reference to `grey`, which a camera may fill again."""
        if grey.shape != self._shape:
            self._start_afresh(grey.shape)
        followers = self._followers
        for follower in followers:
            follower.advance(grey, [f.iris for f in followers if f is not follower and f.eye.state != "lost"])
        if len(followers) > 1:
            self._drop_mistakes()
        missing = sum(f.eye.state == "lost" for f in followers)
        if missing > self._missing:
            self._scene.forget()
        self._since_search += 1
        if missing or not followers or self._since_search >= _SEARCH_INTERVAL:
            self._since_search = 0
            if self._scene.take_if_changed(grey, [f.iris for f in self._in_state("open")]):
                self._assign(grey, self._search(grey))
        self._missing = missing
        return tuple([f.eye for f in followers])

    def _start_afresh(self, shape: tuple[int, ...]) -> None:
        self._shape, self._scene, self._ids = shape, Scene(shape), itertools.count()
        self._followers, self._missing = [], 0

    def _drop_mistakes(self) -> None:
        """Parts two followers that have met on one eye, and forgets what was never an eye."""
        for a, b in itertools.combinations(self._followers, 2):
            if a.eye.state != "lost" and b.eye.state != "lost" and same_eye(a.iris, b.iris):
                min(b, a, key=lambda f: (f.eye.state == "open", -f.travel)).lose()
        kept = [f for f in self._followers if f.frames_open >= _FLEETING or f.frames_away < _PATIENCE]
        self._followers[:] = kept or self._followers

    def _in_state(self, state: State) -> list[Follower]:
        return [f for f in self._followers if f.eye.state == state]

    def _search(self, grey: Bytes) -> list[_Found]:
        """The open eyes that nothing follows yet, from left to right."""
        found: list[_Found] = []

        def is_taken(iris: Ellipse) -> bool:
            taken = [f.iris for f in self._in_state("open")] + [each.iris for each in found]
            return any(same_eye(iris, other) for other in taken)

        for place in self._method.find_all(grey, self._model):
            if is_taken(place.circle):
                continue
            if blinking := [f for f in self._in_state("blink") if f.is_near(place.circle)]:
                if place.odds >= self._method.min_evidence:
                    blinking[0].look(grey, place)
                continue
            seen = self._method.refine(grey, self._model, place)
            evidence = place.odds + seen.open_odds
            if seen.outlines and not is_taken(seen.outlines.iris) and self._is_eye(grey, seen, evidence):
                found.append(_Found(seen.outlines, evidence))
        return sorted(found, key=lambda each: each.iris.x)

    def _is_eye(self, grey: Bytes, seen: Sighting, evidence: float) -> bool:
        """What `segment_all` would accept, and also a sure eye whose borders are in doubt."""
        if evidence < self._method.min_evidence:
            return False
        try:
            self._method.finish(grey, self._model, seen)
        except IrisNotFoundError:
            return evidence >= 2 * SURE
        return True

    def _assign(self, grey: Bytes, found: list[_Found]) -> None:
        """Gives each eye that was found to a follower that has lost its own, or else to a new follower."""
        waiting = self._in_state("lost")
        pairs = _pair_up([each.iris for each in found], [f.iris for f in waiting])
        for number, (outlines, evidence) in enumerate(found):
            if number in pairs:
                waiting[pairs[number]].resume(grey, outlines, evidence)
            else:
                method = replace(self._method, max_slip=_MAX_SLIP)
                self._followers.append(Follower(next(self._ids), method, self._model, grey, outlines))


def _pair_up(found: list[Ellipse], missing: list[Ellipse]) -> dict[int, int]:
    """For as many of `found` as can have one, the index of its iris in `missing`: the nearest pairs first."""
    if not found or not missing:
        return {}
    dx = dy = 0.0
    if len(found) == len(missing):
        # Eyes that come back together have moved together, perhaps by more than the gap between them.
        dx = (sum(e.x for e in found) - sum(e.x for e in missing)) / len(found)
        dy = (sum(e.y for e in found) - sum(e.y for e in missing)) / len(found)
    gaps = (
        (math.hypot(new.x - dx - old.x, new.y - dy - old.y), i, j)
        for (i, new), (j, old) in itertools.product(enumerate(found), enumerate(missing))
    )
    pairs: dict[int, int] = {}
    for _, i, j in sorted(gaps):
        if i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs
