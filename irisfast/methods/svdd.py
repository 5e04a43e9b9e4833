"""Tang, Han and Zhang's method: moment features, an SVDD for each border, the Hough transform."""

from dataclasses import dataclass
from typing import ClassVar

from irisfast import kernels
from irisfast.arrays import Bytes, Floats
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.border_classifier import Classifiers, from_model
from irisfast.stages.borders import Border, find_borders
from irisfast.stages.closeup import EyelashCut, finish
from irisfast.stages.pairs import Judge
from irisfast.stages.parameters import optional, whole

FLAT = 2.0  # a gradient, in greys a pixel, too faint to give a vote its direction


@dataclass(frozen=True)
class Svdd(Method):
    name: ClassVar[str] = "svdd"
    trained: ClassVar[bool] = True

    proposals: int = whole(3, 1, 64)
    """Circles tried for each border."""
    eyelashes: EyelashCut | None = optional(EyelashCut())
    """None leaves the eyelash cut out."""

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        assert model is not None
        pupil, iris = find_borders(grey, _BorderMaps(from_model(model), self.proposals))
        return finish(grey, pupil, iris, self.eyelashes)


@dataclass(frozen=True)
class _BorderMaps:
    least_vote: ClassVar[float] = 0  # only pixels inside the sphere vote
    judge: ClassVar[Judge] = Judge(
        pupil=0.6, both=0.45, uneven=0.7, light=0.3, wide=0.11, chance_radius=5.5, least_merit=0.1
    )

    classifiers: Classifiers
    proposals: int

    def propose(self, image: Bytes, border: Border) -> Floats:
        border_map = self.classifiers[border.name, "picture"].votes(image)
        edges = kernels.edge_points(image, FLAT, side_bias=border.side_bias, weights=border_map)
        return kernels.hough_circles(edges, image.shape, border.radii, count=self.proposals)

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        return self.classifiers[border.name, "polar"].votes(sheet)
