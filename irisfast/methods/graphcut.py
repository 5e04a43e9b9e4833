"""Iris segmentation by graph cuts, after Pundlik, Woodard and Birchfield. See docs/graphcut.md."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

from irisfast import kernels
from irisfast.arrays import Bytes, Mask
from irisfast.errors import IrisNotFoundError
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse
from irisfast.stages.closeup import MIN_CONFIDENCE, CloseUp, EyelashCut
from irisfast.stages.limbus_cut import cut_limbus
from irisfast.stages.outlines import fit_limbus, fit_pupil
from irisfast.stages.parameters import number, optional, positive, whole
from irisfast.stages.verify import Verdict

__all__ = ["EyelashCut", "GraphCut"]

SECOND_LOOK = 0.9  # under this confidence the cuts run once more, around the pupil that they found


class _Cut(NamedTuple):
    """What one round of the cuts gives, in the pixels of its close-up."""

    close: CloseUp
    lashes: Mask
    regions: Bytes
    pupil: Ellipse
    iris: Ellipse
    levels: kernels.EyeLevels
    verdict: Verdict


@dataclass(frozen=True)
class GraphCut(Method):
    """Graph cuts find the limbus, the eyelashes, and the regions of pupil, iris and background.

    Attributes:
        eyelashes: The eyelash cut's parameters. None leaves it out.
        smoothness: The Potts weight between equal greys in the three-label cut. The data term is about 16.
        edge: The step in grey, as a share of the eye's contrast, at which that weight falls to 1 / e.
        max_eccentricity: Of the dark region that is taken for the pupil.
        rays: The number that are cast from the pupil's centre to find each boundary.
        min_confidence: A result is refused if the probability that both borders are right is lower.
    """

    name: ClassVar[str] = "graphcut"

    eyelashes: EyelashCut | None = optional(EyelashCut())
    smoothness: float = number(24.0, 0)
    edge: float = positive(0.04)
    max_eccentricity: float = number(0.9, 0, 1)
    rays: int = whole(180, 8, 3600)
    min_confidence: float = number(MIN_CONFIDENCE, 0, 1)

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        rough = kernels.locate_eye(grey)
        if rough is None:
            raise IrisNotFoundError("no eye: the picture is blank, or too narrow to hold one")
        best = self._cut(grey, *rough)
        if best.verdict.confidence < SECOND_LOOK:
            pupil, iris = map(best.close.window.ellipse_to_input, (best.pupil, best.iris))
            again = self._cut(grey, pupil, replace(pupil, rx=iris.radius, ry=iris.radius))
            best = max(best, again, key=lambda cut: cut.verdict.confidence)
        close, lashes, regions, pupil, iris, levels, verdict = best
        confidence = verdict.at_least(self.min_confidence)
        lids = close.find_lids(regions, lashes, levels)
        return close.result(pupil, iris, lids, confidence)

    def _cut(self, grey: Bytes, pupil: Ellipse, rough: Ellipse) -> _Cut:
        close = CloseUp.of(grey, pupil, cut_limbus(grey, pupil, rough), self.eyelashes)
        lashes = close.cut_eyelashes()
        regions = self._cut_regions(close, lashes)
        pupil = fit_pupil(close, regions, self.max_eccentricity, self.rays)
        iris = fit_limbus(close, regions, pupil, close.find_lids(regions, lashes, close.levels), self.rays)
        levels = kernels.EyeLevels(close.pixels, pupil, iris)
        return _Cut(close, lashes, regions, pupil, iris, levels, close.judge(pupil, iris, levels))

    def _cut_regions(self, close: CloseUp, lashes: Mask) -> Bytes:
        levels = close.levels
        # The iris's own pattern is no edge.
        scale = self.edge * levels.contrast + levels.spread / 2
        costs = kernels.region_costs(close.pixels, lashes, levels)
        return kernels.alpha_beta_swap(costs, *kernels.potts_weights(close.pixels, scale, self.smoothness))[0]
