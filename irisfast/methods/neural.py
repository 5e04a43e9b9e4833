"""The default method: one small network finds the eye, and a second one maps it. See docs/neural.md."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from irisfast._core.network import paint_maps, snap_pupil
from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.methods.base import Method
from irisfast.model_file import Model
from irisfast.network import LIMBUS_MAP
from irisfast.results import Segmentation
from irisfast.stages.networks import RAYS, Sighting, locate, look, networks

# Log odds. Below these, the segmenter could not make up the difference.
_HOPELESS_PLACE, _HOPELESS_SIGHTING = -3, -2
# The networks are surer than they should be, so the confidence takes their log odds at a discount.
_EVIDENCE_SCALE = 4
_DOUBTFUL_ODDS = 2


@dataclass(frozen=True)
class Neural(Method):
    name: ClassVar[str] = "neural"
    trained: ClassVar[bool] = True

    min_evidence: float = 1.5
    """The two networks' log odds of an open eye must add up to this. Higher refuses more."""
    candidates: int = 2
    """How many of the locator's places may be tried."""
    max_slip: float = 0.05
    """An iris that turns out further than this from the locator's place, in radii, is mapped again."""
    snap_pupil: bool = True
    """Whether the pupil is refitted to the image's own edges."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        assert model is not None
        locator, segmenter = networks(model)
        reason = "no eye in the picture"
        for place, odds in locate(locator, grey, self.candidates):
            if odds < _HOPELESS_PLACE:
                break
            seen = look(segmenter, grey, place)
            # Once only: with further looks, a doubtful outline can drift off the iris.
            if seen.outlines and seen.open_odds > _HOPELESS_SIGHTING and seen.slip > self.max_slip:
                seen = look(segmenter, grey, seen.outlines.iris)
            if seen.outlines and odds + seen.open_odds >= self.min_evidence:
                return self._finish(grey, seen, odds + seen.open_odds)
            if seen.closed_odds > 0:
                reason = "the eye is closed"
        raise IrisNotFoundError(reason)

    def _finish(self, grey: Bytes, seen: Sighting, evidence: float) -> Segmentation:
        assert seen.outlines is not None
        mapped, iris, eyelids = seen.outlines
        pupil = snap_pupil(grey, mapped, iris, eyelids, RAYS) if self.snap_pupil else mapped
        # The image's edge runs through the middle of the pupil's blurred rim, which is no usable iris.
        growth = max(mapped.radius / pupil.radius, 1)
        hole = replace(pupil, rx=growth * pupil.rx, ry=growth * pupil.ry)
        labels, overlap, cells = paint_maps(seen.maps, seen.window, hole, iris, (len(grey), grey.shape[1]))
        if overlap == 0:
            raise IrisNotFoundError("the iris is hidden")
        presence = (1 + math.tanh(evidence / _EVIDENCE_SCALE)) / 2
        disc = math.pi * iris.rx * iris.ry / seen.window.step**2
        # The width, in radii, of the band where the limbus may lie. It costs more as less iris shows.
        band = int(np.count_nonzero(np.abs(seen.maps[LIMBUS_MAP]) < _DOUBTFUL_ODDS)) / (2 * disc)
        confidence = presence * overlap / (1 + band * (disc / cells) ** 2)
        return Segmentation(pupil, iris, eyelids, labels, confidence)
