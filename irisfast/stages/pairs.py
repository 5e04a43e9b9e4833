"""The choice among pairs of borders. Its hardest case is telling a pupil from a dark iris."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from irisfast import kernels
from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.shapes import Ellipse

# The pupil's radius over the limbus's.
LEAST_DILATION, USUAL_DILATION, MOST_DILATION = 0.14, 0.34, 0.78
RING_SAMPLES, RING_TOP = 24, slice(14, 23)  # the top may be under a lid


class Found(NamedTuple):
    ellipse: Ellipse
    score: float


class Pair(NamedTuple):
    pupil: Found
    iris: Found


@dataclass(frozen=True)
class Judge:
    """The weights of a pair's merit, in which the limbus's score counts 1. They suit one method's votes."""

    pupil: float
    both: float  # of the scores' product: two fair borders are better than one plain border
    uneven: float  # an iris is of one grey all round
    light: float  # and seldom as black as a pupil
    wide: float  # of the dilation's logarithm: a long search finds a distant partner by chance
    chance_radius: float  # chance offers many small circles: a limbus of this radius loses 1
    least_merit: float  # of an eye

    def choose(self, image: Bytes, pairs: list[Pair]) -> Pair:
        merits = [self.merit(image, *pair) for pair in pairs]
        if max(merits, default=-math.inf) < self.least_merit:
            raise IrisNotFoundError("no eye, or a closed one: nothing has the borders of a pupil and an iris")
        return pairs[merits.index(max(merits))]

    def merit(self, image: Bytes, pupil: Found, iris: Found) -> float:
        radius = iris.ellipse.radius
        inner, _, middle, *_ = kernels.unwrap(image, pupil.ellipse, iris.ellipse, (5, RING_SAMPLES)).tolist()
        (_, inner_spread), (grey, middle_spread) = _level_and_spread(inner), _level_and_spread(middle)
        return (
            iris.score
            + self.pupil * pupil.score
            + self.both * max(pupil.score, 0) * max(iris.score, 0)
            - self.uneven * (inner_spread + middle_spread)
            + self.light * grey
            + self.wide * math.log(pupil.ellipse.radius / radius / USUAL_DILATION)
            - (self.chance_radius / radius) ** 2
        )


def _level_and_spread(ring: list[int]) -> tuple[float, float]:
    """The median grey and the mean distance from it, from 0 to 1."""
    del ring[RING_TOP]
    level = sorted(ring)[len(ring) // 2]
    return level / 255, sum(abs(grey - level) for grey in ring) / (255 * len(ring))
