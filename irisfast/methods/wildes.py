"""Wildes's method: a binary edge map, then the circular Hough transform."""

from dataclasses import dataclass
from typing import ClassVar

from irisfast import kernels
from irisfast.arrays import Bytes, Floats
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.borders import PUPIL, Border, find_borders
from irisfast.stages.closeup import EyelashCut, finish
from irisfast.stages.pairs import Judge
from irisfast.stages.parameters import optional, positive, whole


@dataclass(frozen=True)
class Wildes(Method):
    """Greys are those of a picture stretched to 0..255."""

    name: ClassVar[str] = "wildes"
    least_vote: ClassVar[float] = 0
    judge: ClassVar[Judge] = Judge(
        pupil=1.05, both=0.35, uneven=0.65, light=0, wide=0.04, chance_radius=3, least_merit=0.1
    )

    proposals: int = whole(4, 1, 64)
    """Circles tried for each border."""
    pupil_threshold: float = positive(3.5)
    """The least gradient of an edge of the pupil, in greys a pixel."""
    limbus_threshold: float = positive(4)
    """The same for the limbus, whose edges count more the more upright they are."""
    eyelashes: EyelashCut | None = optional(EyelashCut())
    """None leaves the eyelash cut out."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        pupil, iris = find_borders(grey, self)
        return finish(grey, pupil, iris, self.eyelashes)

    def propose(self, image: Bytes, border: Border) -> Floats:
        edges = kernels.edge_points(image, self._threshold(border), side_bias=border.side_bias)
        return kernels.hough_circles(edges, image.shape, border.radii, count=self.proposals)

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        return kernels.radial_edges(sheet, self._threshold(border))

    def _threshold(self, border: Border) -> float:
        return self.pupil_threshold if border is PUPIL else self.limbus_threshold
