"""The choice among pairs of borders. Its hardest case is telling a pupil from a dark iris."""

from dataclasses import dataclass
from typing import NamedTuple

from irisfast import kernels
from irisfast.errors import IrisNotFoundError
from irisfast.shapes import Ellipse
from irisfast.stages.views import View

RING_SAMPLES = 24


class Found(NamedTuple):
    """A border and its mean vote, less what its place and size cost."""

    ellipse: Ellipse
    score: float


class Pair(NamedTuple):
    pupil: Found
    iris: Found


@dataclass(frozen=True)
class Judge:
    """Rates a pair by the sum of its two borders' scores, and by how much it looks like an eye.

    Each method has its own weights, because their votes differ in scale.

    Attributes:
        oddness_cost: The weight of `kernels.ring_oddness`, which is high if the ring between the
            borders is not of one grey all round.
        chance_radius: Small circles often arise by chance. A limbus of this radius, in pixels of
            the whole view, loses 1, and one of twice this radius loses a quarter.
        brightness_gain: What a white ring gains over a black one, which is more likely a pupil.
    """

    oddness_cost: float
    chance_radius: float
    brightness_gain: float = 0

    def choose(self, view: View, pairs: list[Pair]) -> Pair:
        """The best of the pairs. Raises IrisNotFoundError if there is none."""
        if not pairs:
            raise IrisNotFoundError("no eye: nothing in the picture has a round border")
        return max(pairs, key=lambda pair: self._merit(view, *pair))

    def _merit(self, view: View, pupil: Found, iris: Found) -> float:
        ring = kernels.unwrap(view.even, pupil.ellipse, iris.ellipse, (1, RING_SAMPLES))
        brightness: float = sorted(ring[0].tolist())[RING_SAMPLES // 2] / 255
        return (
            iris.score
            + pupil.score
            - self.oddness_cost * kernels.ring_oddness(view.even, view.glints, pupil.ellipse, iris.ellipse)
            - (self.chance_radius / iris.ellipse.radius) ** 2
            + self.brightness_gain * brightness
        )
