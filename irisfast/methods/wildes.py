"""Wildes's method: a binary edge map, then the circular Hough transform."""

from dataclasses import dataclass
from typing import ClassVar

from irisfast import kernels
from irisfast.arrays import Bytes, Floats
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.borders import PUPIL, Border, find_borders
from irisfast.stages.closeup import MIN_CONFIDENCE, EyelashCut, finish
from irisfast.stages.pairs import Judge
from irisfast.stages.parameters import number, optional, positive, whole


@dataclass(frozen=True)
class Wildes(Method):
    """Wildes's edge map and circular Hough transform, searched from coarse to fine.

    Attributes:
        proposals: The number of circles that are tried for each border.
        pupil_threshold: The least gradient of an edge of the pupil, in greys a pixel of a picture
            stretched to 0..255.
        limbus_threshold: The same for the limbus, whose edges count more the more upright they are.
        eyelashes: The eyelash cut's parameters. None leaves it out.
        min_confidence: A result is refused if the probability that both borders are right is lower.
    """

    name: ClassVar[str] = "wildes"
    least_vote: ClassVar[float] = 0
    judge: ClassVar[Judge] = Judge(oddness_cost=0.6, chance_radius=4.5)

    proposals: int = whole(4, 1, 64)
    pupil_threshold: float = positive(3.5)
    limbus_threshold: float = positive(4)
    eyelashes: EyelashCut | None = optional(EyelashCut())
    min_confidence: float = number(MIN_CONFIDENCE, 0, 1)

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        pupil, iris = find_borders(grey, self)
        return finish(grey, pupil, iris, self.eyelashes, self.min_confidence)

    def propose(self, image: Bytes, border: Border) -> Floats:
        """The Hough transform's peaks, as rows that start with x, y and radius."""
        edges = kernels.edge_points(image, self._threshold(border), side_bias=border.side_bias)
        return kernels.hough_circles(edges, image.shape, border.radii, count=self.proposals)

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        """1 where a cell of a polar sheet is on an edge that brightens outwards, and otherwise 0."""
        return kernels.radial_edges(sheet, self._threshold(border))

    def _threshold(self, border: Border) -> float:
        return self.pupil_threshold if border is PUPIL else self.limbus_threshold
