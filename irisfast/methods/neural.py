"""The default method: one small network finds the eye, and a second one maps it. See docs/neural.md."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from irisfast._core.network import LIMBUS_MAP, paint_maps, snap_pupil
from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.networks import RAYS, Sighting, look, networks
from irisfast.stages.parameters import number, switch, whole
from irisfast.stages.places import Place, locate

# Log odds. Below these, the segmenter could not make up the difference.
_HOPELESS_PLACE, _HOPELESS_SIGHTING = -3, -2
# The networks are surer than they should be, so the confidence takes their log odds at a discount.
_EVIDENCE_SCALE = 4
_DOUBTFUL_ODDS = 2


@dataclass(frozen=True)
class Neural(Method):
    name: ClassVar[str] = "neural"
    trained: ClassVar[bool] = True

    min_evidence: float = number(1.5)
    """The two networks' log odds of an open eye must add up to this. Higher refuses more."""
    candidates: int = whole(2, 1, 64)
    """How many of the locator's places may be tried."""
    max_slip: float = number(0.05, 0)
    """An iris that turns out further than this from the locator's place, in radii, is mapped again."""
    snap_pupil: bool = switch(True)
    """Whether the pupil is refitted to the image's own edges."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        assert model is not None
        refusal = IrisNotFoundError("no eye in the picture")
        for place in self.find(grey, model):
            seen = self.refine(grey, model, place)
            if seen.outlines and place.odds + seen.open_odds >= self.min_evidence:
                return self._finish(grey, seen, place.odds + seen.open_odds)
            if seen.closed_odds > 0:
                refusal = IrisNotFoundError("the eye is closed", "closed")
        raise refusal

    def find(self, grey: Bytes, model: Model) -> list[Place]:
        """The places that may hold an iris, the likeliest first."""
        places = locate(networks(model)[0], grey, self.candidates)
        return [place for place in places if place.odds >= _HOPELESS_PLACE]

    def refine(self, grey: Bytes, model: Model, place: Place) -> Sighting:
        """What the segmenter makes of one place."""
        segmenter = networks(model)[1]
        seen = look(segmenter, grey, place.circle)
        # Once only: with further looks, a doubtful outline can drift off the iris.
        if seen.outlines and seen.open_odds > _HOPELESS_SIGHTING and seen.slip > self.max_slip:
            seen = look(segmenter, grey, seen.outlines.iris)
        return seen

    def _finish(self, grey: Bytes, seen: Sighting, evidence: float) -> Segmentation:
        assert seen.outlines is not None
        mapped, iris, eyelids = seen.outlines
        pupil = snap_pupil(grey, mapped, iris, eyelids, RAYS) if self.snap_pupil else mapped
        # The image's edge runs through the middle of the pupil's blurred rim, which is no usable iris.
        growth = max(mapped.radius / pupil.radius, 1)
        hole = replace(pupil, rx=growth * pupil.rx, ry=growth * pupil.ry)
        labels, overlap, cells = paint_maps(seen.maps, seen.window, hole, iris, (len(grey), grey.shape[1]))
        if overlap == 0:
            raise IrisNotFoundError("the iris is hidden", "hidden")
        presence = (1 + math.tanh(evidence / _EVIDENCE_SCALE)) / 2
        disc = math.pi * iris.rx * iris.ry / seen.window.step**2
        # The width, in radii, of the band where the limbus may lie. It costs more as less iris shows.
        band = int(np.count_nonzero(np.abs(seen.maps[LIMBUS_MAP]) < _DOUBTFUL_ODDS)) / (2 * disc)
        confidence = presence * overlap / (1 + band * (disc / cells) ** 2)
        return Segmentation(pupil, iris, eyelids, labels, confidence)
