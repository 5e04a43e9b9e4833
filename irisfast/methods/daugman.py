"""Daugman's method: the circles along which the mean grey rises fastest with the radius."""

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
from irisfast.stages.parameters import number, optional, whole

BORDER_WIDTH = 4  # a border's rise in grey is spread over about this many columns of a polar sheet


@dataclass(frozen=True)
class Daugman(Method):
    """Daugman's integro-differential operator, searched from coarse to fine.

    Attributes:
        proposals: The number of circles that are tried for each border.
        pupil_contrast: A rise in grey across the pupil's border that is beyond doubt, in a picture
            stretched to 0..255. A larger rise counts for little more.
        limbus_contrast: The same for the limbus.
        eyelashes: The eyelash cut's parameters. None leaves it out.
        min_confidence: A result is refused if the probability that both borders are right is lower.
    """

    name: ClassVar[str] = "daugman"
    least_vote: ClassVar[float] = -1  # a fall in grey counts against a circle
    judge: ClassVar[Judge] = Judge(oddness_cost=0.55, chance_radius=4)

    proposals: int = whole(8, 1, 64)
    pupil_contrast: int = whole(40, 1, 255)
    limbus_contrast: int = whole(35, 1, 255)
    eyelashes: EyelashCut | None = optional(EyelashCut())
    min_confidence: float = number(MIN_CONFIDENCE, 0, 1)

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        pupil, iris = find_borders(grey, self)
        return finish(grey, pupil, iris, self.eyelashes, self.min_confidence)

    def propose(self, image: Bytes, border: Border) -> Floats:
        """The operator's maxima, as rows that start with x, y and radius."""
        return kernels.integro_differential_circles(
            image,
            border.radii,
            count=self.proposals,
            limit=self._contrast(border),
            side_bias=border.side_bias,
        )

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        """The rise in grey across each cell of a polar sheet, from -1 to 1."""
        return kernels.radial_rise(sheet, knee=self._contrast(border) / BORDER_WIDTH)

    def _contrast(self, border: Border) -> int:
        return self.pupil_contrast if border is PUPIL else self.limbus_contrast
