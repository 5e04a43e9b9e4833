"""The probability that the segmenter has both borders right: a logistic function of the signs of doubt."""

import math
import operator
from collections.abc import Sequence

from irisfast._core.network import weigh_maps
from irisfast.arrays import Floats
from irisfast.shapes import Ellipse

RIGHT_WITHIN = 0.2  # of the iris radius: a border's error in place, plus its error in radius
SIGNS = 12
_SURE_ODDS = 12  # higher log odds say no more
_SLIGHT = 0.01  # a band or an error, in iris radii, that is as good as none


def signs_of_doubt(maps: Floats, pupil: Ellipse, iris: Ellipse, open_odds: float, slip: float) -> list[float]:
    """The ellipses are in the maps' cells, and `slip` is how far the crop was off the iris, in its radii."""
    pupil_band, limbus_band, pupil_misfit, limbus_misfit, shown_iris, shown_pupil = weigh_maps(
        maps, pupil, iris
    )
    radius = iris.radius

    def width(cells: float, border: Ellipse) -> float:
        """Of an area that is spread along a border."""
        return math.log(cells / (2 * math.pi * border.radius * radius) + _SLIGHT)

    return [
        1,
        min(open_odds, _SURE_ODDS) / 4,
        width(pupil_band, pupil),  # where the map is undecided
        width(limbus_band, iris),
        width(pupil_misfit, pupil),  # where the map and the fitted ellipse disagree
        width(limbus_misfit, iris),
        math.log(slip + 3 * _SLIGHT),
        math.hypot(pupil.x - iris.x, pupil.y - iris.y) / radius * 10,
        abs(math.log(iris.rx / iris.ry)) * 4,
        pupil.radius / radius * 4,
        shown_iris / (math.pi * radius**2) * 4,
        math.sqrt(shown_pupil / (math.pi * pupil.radius**2)) * 4,
    ]


def probability(weights: Sequence[float], signs: Sequence[float]) -> float:
    odds = sum(map(operator.mul, weights, signs))
    return (1 + math.tanh(odds / 2)) / 2
