"""Tang, Han and Zhang's method as published, as a baseline. `svdd` is the one to use."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisfast import kernels
from irisfast._core.svdd import MOST_MOMENT_RADIUS
from irisfast.arrays import Bytes
from irisfast.errors import ArgumentError, IrisNotFoundError
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse
from irisfast.stages.border_classifier import from_model
from irisfast.stages.closeup import without_lids
from irisfast.stages.parameters import number


@dataclass(frozen=True)
class Svdd2009(Method):
    """A baseline: 13 features of each pixel, an SVDD for each border, and a Hough transform for each circle.

    The paper stops at two circles, so the mask is the whole ring between them. It works at full size,
    and the shipped model and these defaults suit an iris about 200 pixels across, in infrared.

    Attributes:
        least_pupil: The smallest radius of the pupil that is sought, in pixels.
        most_pupil: The largest.
        least_limbus: The smallest radius of the limbus.
        most_limbus: The largest.
        min_confidence: A result with a lower confidence is refused. The paper refuses none.
    """

    name: ClassVar[str] = "svdd-2009"
    trained: ClassVar[bool] = True

    least_pupil: float = number(20.0, 1, 10_000)
    most_pupil: float = number(75.0, 1, 10_000)
    least_limbus: float = number(80.0, 1, 10_000)
    most_limbus: float = number(130.0, 1, 10_000)
    min_confidence: float = number(0.0, 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.least_pupil > self.most_pupil or self.least_limbus > self.most_limbus:
            raise ArgumentError(
                "Svdd2009: least_pupil and least_limbus must not exceed most_pupil and most_limbus"
            )

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        assert model is not None
        pupil = _circle(grey, model, "pupil", (self.least_pupil, self.most_pupil))
        iris = _circle(grey, model, "limbus", (self.least_limbus, self.most_limbus))
        return without_lids(grey, pupil, iris, self.min_confidence)


def _circle(grey: Bytes, model: Model, border: str, radii: tuple[float, float]) -> Ellipse:
    moment_radius = int(model.array("moment_radius", np.int32, 0))
    if not 1 <= moment_radius <= MOST_MOMENT_RADIUS:
        raise model.damaged("'moment_radius' is out of range")

    # Feature extraction and the classifier, in one pass: a pixel inside the sphere is a border pixel.
    is_border = from_model(model, ("picture",))[border, "picture"].votes(grey, moment_radius) > 0

    # The Hough transform. Every border pixel has one vote for each radius, cast along its gradient.
    voters = kernels.edge_points(grey, 0, weights=is_border.astype(np.float32), thin=False)
    for x, y, radius, _ in kernels.hough_circles(voters, grey.shape, radii, count=1).tolist():
        return Ellipse(x, y, radius, radius)
    raise IrisNotFoundError(f"no eye: no circle lies on the pixels that look like the {border}'s border")
