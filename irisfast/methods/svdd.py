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
from irisfast.stages.closeup import MIN_CONFIDENCE, EyelashCut, finish
from irisfast.stages.pairs import Judge
from irisfast.stages.parameters import number, optional, whole

FLAT = 2.0  # a gradient, in greys a pixel, too faint to give a vote its direction


@dataclass(frozen=True)
class Svdd(Method):
    """Trained descriptions mark the pixels of each border, and Hough transforms find the borders in them.

    Attributes:
        proposals: The number of circles that are tried for each border.
        eyelashes: The eyelash cut's parameters. None leaves it out.
        min_confidence: A result is refused if the probability that both borders are right is lower.
    """

    name: ClassVar[str] = "svdd"
    trained: ClassVar[bool] = True

    proposals: int = whole(3, 1, 64)
    eyelashes: EyelashCut | None = optional(EyelashCut())
    min_confidence: float = number(MIN_CONFIDENCE, 0, 1)

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        assert model is not None
        pupil, iris = find_borders(grey, _BorderMaps(from_model(model), self.proposals))
        return finish(grey, pupil, iris, self.eyelashes, self.min_confidence)


@dataclass(frozen=True)
class _BorderMaps:
    least_vote: ClassVar[float] = 0  # only pixels inside the sphere vote
    judge: ClassVar[Judge] = Judge(oddness_cost=0.8, chance_radius=7.5, brightness_gain=0.6)

    classifiers: Classifiers
    proposals: int

    def propose(self, image: Bytes, border: Border) -> Floats:
        border_map = self.classifiers[border.name, "picture"].votes(image)
        edges = kernels.edge_points(image, FLAT, side_bias=border.side_bias, weights=border_map)
        return kernels.hough_circles(edges, image.shape, border.radii, count=self.proposals)

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        return self.classifiers[border.name, "polar"].votes(sheet)
