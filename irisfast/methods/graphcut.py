"""Iris segmentation by graph cuts, after Pundlik, Woodard and Birchfield. See docs/graphcut.md."""

from dataclasses import dataclass
from typing import ClassVar

from irisfast import kernels
from irisfast.arrays import Bytes, Mask
from irisfast.errors import IrisNotFoundError
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.closeup import CloseUp, EyelashCut
from irisfast.stages.outlines import fit_limbus, fit_pupil
from irisfast.stages.parameters import number, optional, positive, whole

__all__ = ["EyelashCut", "GraphCut"]


@dataclass(frozen=True)
class GraphCut(Method):
    """Lengths are in pixels of a close-up in which the iris is 100 pixels across."""

    name: ClassVar[str] = "graphcut"

    eyelashes: EyelashCut | None = optional(EyelashCut())
    """None leaves the eyelash cut out."""
    smoothness: float = number(36.0, 0)
    """The Potts weight between equal greys in the three-label cut. The data term is about 16."""
    edge: float = positive(0.06)
    """The step in grey, as a share of the eye's contrast, at which that weight falls to 1 / e."""
    max_eccentricity: float = number(0.9, 0, 1)
    """Of the dark region that is taken for the pupil."""
    rays: int = whole(180, 8, 3600)
    """Cast from the pupil's centre to find each boundary."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        rough = kernels.locate_eye(grey)
        if rough is None:
            raise IrisNotFoundError("no eye: the picture is blank, or too narrow to hold one")
        close = CloseUp.of(grey, *rough)
        lashes = close.cut_eyelashes(self.eyelashes)
        regions = self._cut_regions(close, lashes)
        pupil = fit_pupil(close, regions, self.max_eccentricity, self.rays)
        lids = close.find_lids(regions, lashes, close.levels)
        iris = fit_limbus(close, regions, lashes, pupil, lids, self.rays)
        lids = close.find_lids(regions, lashes, kernels.EyeLevels(close.pixels, pupil, iris))
        return close.result(pupil, iris, lids, lashes)

    def _cut_regions(self, close: CloseUp, lashes: Mask) -> Bytes:
        levels = close.levels
        # The iris's own pattern is no edge.
        scale = self.edge * levels.contrast + levels.spread / 2
        costs = kernels.region_costs(close.pixels, lashes, levels)
        return kernels.alpha_beta_swap(costs, *kernels.potts_weights(close.pixels, scale, self.smoothness))[0]
