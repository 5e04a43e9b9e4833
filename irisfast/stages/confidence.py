"""The probability that the segmenter has both borders right: a logistic function of the signs of doubt."""

import math
import operator
from collections.abc import Sequence

from irisfast.shapes import Ellipse

RIGHT_WITHIN = 0.2  # of the iris radius: a border's error in place, plus its error in radius
SIGNS = 12
_SURE_ODDS = 12  # higher log odds say no more
_SLIGHT = 0.01  # a band or an error, in iris radii, that is as good as none


def signs_of_doubt(
    areas: Sequence[float], pupil: Ellipse, iris: Ellipse, open_odds: float, slip: float
) -> list[float]:
    """`areas` are those of `fit_outlines`, and `slip` is how far the crop was off the iris, in its radii."""
    pupil_band, limbus_band, pupil_misfit, limbus_misfit, shown_iris, shown_pupil = areas
    radius, pupil_radius = iris.radius, pupil.radius

    def width(area: float, border_radius: float) -> float:
        """Of an area that is spread along a border."""
        return math.log(area / (2 * math.pi * border_radius * radius) + _SLIGHT)

    return [
        1,
        min(open_odds, _SURE_ODDS) / 4,
        width(pupil_band, pupil_radius),  # where the map is undecided
        width(limbus_band, radius),
        width(pupil_misfit, pupil_radius),  # where the map and the fitted ellipse disagree
        width(limbus_misfit, radius),
        math.log(slip + 3 * _SLIGHT),
        math.hypot(pupil.x - iris.x, pupil.y - iris.y) / radius * 10,
        abs(math.log(iris.rx / iris.ry)) * 4,
        pupil_radius / radius * 4,
        shown_iris / (math.pi * radius**2) * 4,
        math.sqrt(shown_pupil / (math.pi * pupil_radius**2)) * 4,
    ]


def probability(weights: Sequence[float], signs: Sequence[float]) -> float:
    odds = sum(map(operator.mul, weights, signs))
    return (1 + math.tanh(odds / 2)) / 2
