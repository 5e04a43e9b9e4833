"""Daugman's method: the circles along which the mean grey rises fastest with the radius."""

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
from irisfast.stages.parameters import optional, whole

BORDER_WIDTH = 4  # in the columns of a polar sheet


@dataclass(frozen=True)
class Daugman(Method):
    """Greys are those of a picture stretched to 0..255."""

    name: ClassVar[str] = "daugman"
    least_vote: ClassVar[float] = -1
    judge: ClassVar[Judge] = Judge(
        pupil=0.85, both=0.25, uneven=0.8, light=0, wide=0.04, chance_radius=3, least_merit=0.25
    )

    proposals: int = whole(8, 1, 64)
    """Circles tried for each border."""
    pupil_contrast: int = whole(40, 1, 255)
    """A rise in grey across the pupil's border that is beyond doubt. More counts for little more."""
    limbus_contrast: int = whole(35, 1, 255)
    """The same for the limbus."""
    eyelashes: EyelashCut | None = optional(EyelashCut())
    """None leaves the eyelash cut out."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        pupil, iris = find_borders(grey, self)
        return finish(grey, pupil, iris, self.eyelashes)

    def propose(self, image: Bytes, border: Border) -> Floats:
        return kernels.integro_differential_circles(
            image,
            border.radii,
            count=self.proposals,
            limit=self._contrast(border),
            side_bias=border.side_bias,
        )

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        return kernels.radial_rise(sheet, knee=self._contrast(border) / BORDER_WIDTH)

    def _contrast(self, border: Border) -> int:
        return self.pupil_contrast if border is PUPIL else self.limbus_contrast
