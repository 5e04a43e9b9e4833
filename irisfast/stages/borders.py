"""The search for the pupil and the limbus that the SVDD method and its two baselines share.

Each method has its own evidence for a border. It proposes a few circles from the whole picture.
Each proposal is completed to a pair of borders on polar sheets around it, and the best pair is
found again in a close view. A proposal may be either border, because the pupil is the plainer one
in infrared and the limbus in visible light.
"""

import math
from dataclasses import dataclass
from typing import ClassVar, Protocol

from irisfast import kernels
from irisfast._core.outlines import LEAST_DILATION, MOST_DILATION, USUAL_DILATION
from irisfast.arrays import Bytes, Floats
from irisfast.shapes import Ellipse
from irisfast.stages.pairs import RING_SAMPLES, Found, Judge, Pair
from irisfast.stages.views import View, close_view, whole_view


@dataclass(frozen=True)
class Border:
    """What sets the search for one border apart.

    Attributes:
        name: "pupil" or "limbus".
        radii: The smallest and the largest radius that is proposed, in pixels of the whole view.
        rays: The number of rows of its polar sheets.
        step: Each column of a sheet lies exp(step) times as far out as the last.
        reach: How far its centre may lie from the other border's, as a share of its radius.
        side_bias: The share of their weight that its top and bottom lose, because lids may hide them.
    """

    name: str
    radii: tuple[float, float]
    rays: int
    step: float
    reach: float
    side_bias: float


PUPIL = Border("pupil", radii=(3, 56), rays=40, step=0.06, reach=0.45, side_bias=0.1)
LIMBUS = Border("limbus", radii=(8, 100), rays=56, step=0.035, reach=0.18, side_bias=0.75)

# A border's score is its mean vote, less these weights times how unusual it is.
DILATION_COST = 0.2  # times the squared logarithm of the dilation over the usual one
OFF_CENTRE_COST = 5.0  # times the squared distance between the two centres, in limbus radii
SHAPE_COST = 1.2  # times the squared logarithm of its aspect over the other border's
LOPSIDED_COST = 0.3  # times the difference between the votes of its left and its right half

# In a dark iris, shading can pass for the pupil. So the cost of an unusual dilation grows as the pupil
# fades: by FAINT_FIRMNESS times itself if the grey does not rise across the pupil's border at all, and by
# half as much if it rises by FAINT_RISE.
FAINT_RISE, FAINT_FIRMNESS = 20, 8

# A proposal is skipped if it is within this share of its radius of a border that is already found.
SAME_SHARE = 0.1
# When a border is sought again, its radius may change by this factor, and its centre by this share of it.
NEAR_RATIO, NEAR_REACH = 1.25, 0.2
COLUMN_GROUP = 16  # a sheet's width is a multiple of this, which suits every vector width


class Evidence(Protocol):
    """A method's way of telling a border."""

    least_vote: ClassVar[float]
    """Votes are raised to this: 0, or -1 if a cell may vote against a border."""
    judge: ClassVar[Judge]
    """Chooses among the pairs of borders."""

    def propose(self, image: Bytes, border: Border) -> Floats:
        """Likely circles in a whole view, as rows that start with x, y and radius."""

    def votes(self, sheet: Bytes, border: Border) -> Floats:
        """How much each cell of a polar sheet looks like the border, up to 1."""


def find_borders(grey: Bytes, evidence: Evidence) -> tuple[Ellipse, Ellipse]:
    """The pupil and the limbus, in the pixels of `grey`. Raises IrisNotFoundError if nothing is round."""
    whole = whole_view(grey)
    pupil, iris = map(whole.window.ellipse_to_input, _best_pair(whole, evidence))
    close = close_view(grey, iris)
    pupil, iris = map(close.window.inverse().ellipse_to_input, (pupil, iris))
    search = _Search(close.even, evidence)
    firm = _Search(close.even, evidence, _firmness(close.even, search.partner(PUPIL, iris).ellipse))
    pupil = firm.again(PUPIL, firm.partner(PUPIL, iris).ellipse, other=iris).ellipse
    iris = search.again(LIMBUS, iris, other=pupil).ellipse
    pupil = firm.again(PUPIL, pupil, other=iris).ellipse
    return close.window.ellipse_to_input(pupil), close.window.ellipse_to_input(iris)


def _firmness(image: Bytes, pupil: Ellipse) -> float:
    """The factor on DILATION_COST for this pupil: about 1 if it is plain, and more if it is faint."""
    inner, outer = (Ellipse(pupil.x, pupil.y, share * pupil.rx, share * pupil.rx) for share in (0.6, 1.4))
    inside, outside = map(sum, kernels.unwrap(image, inner, outer, (2, RING_SAMPLES)).tolist())
    rise: float = max(outside - inside, 0) / RING_SAMPLES
    return 1 + FAINT_FIRMNESS / (1 + (rise / FAINT_RISE) ** 2)


def _best_pair(view: View, evidence: Evidence) -> tuple[Ellipse, Ellipse]:
    """Completes each proposal to a pair of borders, and returns the best pair."""
    search = _Search(view.even, evidence)
    pairs: list[Pair] = []
    for border, other in (PUPIL, LIMBUS), (LIMBUS, PUPIL):
        for x, y, radius, *_ in evidence.propose(view.even, border).tolist():
            proposal = Ellipse(x, y, radius, radius)
            if any(_same(proposal, pair[border is LIMBUS].ellipse) for pair in pairs):
                continue
            first = search.again(border, proposal)
            second = search.partner(other, first.ellipse)
            pairs.append(Pair(first, second) if border is PUPIL else Pair(second, first))
    pupil, iris = evidence.judge.choose(view, pairs)
    return pupil.ellipse, iris.ellipse


def _same(a: Ellipse, b: Ellipse) -> bool:
    return a.distance(b) < SAME_SHARE * a.radius


def polar_grid(
    border: Border, x: float, y: float, radii: tuple[float, float]
) -> tuple[tuple[float, float, float, float], tuple[int, int]]:
    """The grid and the shape of a sheet around (x, y) that holds `radii` in its middle."""
    margin = 1  # a column each side, to place a peak between columns
    needed = math.log(radii[1] / radii[0]) / border.step + 1 + 2 * margin
    columns = COLUMN_GROUP * math.ceil(needed / COLUMN_GROUP)
    inner = math.sqrt(radii[0] * radii[1]) * math.exp(-border.step * (columns - 1) / 2)
    return (x, y, inner, border.step), (border.rays, columns)


@dataclass(frozen=True)
class _Search:
    """Finds borders in one view, each by a Hough transform on a polar sheet."""

    image: Bytes
    evidence: Evidence
    firmness: float = 1  # multiplies the cost of an unusual dilation

    def again(self, border: Border, last: Ellipse, other: Ellipse | None = None) -> Found:
        """The border near an estimate. Given the `other` border, it may become an ellipse."""
        radii = last.radius / NEAR_RATIO, last.radius * NEAR_RATIO
        if other is None:
            return self._best(border, last, radii, NEAR_REACH)
        return self._best(border, last, radii, NEAR_REACH, other, SHAPE_COST)

    def partner(self, border: Border, other: Ellipse) -> Found:
        """The circle that goes with the other border."""
        if border is PUPIL:
            radii = other.radius * LEAST_DILATION, other.radius * MOST_DILATION
        else:
            radii = other.radius / MOST_DILATION, other.radius / LEAST_DILATION
        return self._best(border, other, radii, border.reach, other)

    def _best(
        self,
        border: Border,
        centre: Ellipse,
        radii: tuple[float, float],
        reach: float,
        other: Ellipse | None = None,
        shape_cost: float = math.inf,
    ) -> Found:
        grid, shape = polar_grid(border, centre.x, centre.y, radii)
        votes = self.evidence.votes(kernels.polar_sheet(self.image, grid, shape), border)
        partner = other or centre
        usual = partner.radius * (USUAL_DILATION if border is PUPIL else 1 / USUAL_DILATION)
        longer = math.sqrt(partner.rx / partner.ry)  # a turned eye squeezes both borders alike
        ellipse, score = kernels.polar_hough(
            votes,
            grid,
            self.image.shape,
            radii,
            reach,
            Ellipse(partner.x, partner.y, usual * longer, usual / longer, partner.angle),
            least_vote=self.evidence.least_vote,
            side_bias=border.side_bias,
            centre_cost=OFF_CENTRE_COST if other else 0,
            unit=partner.radius,
            radius_cost=DILATION_COST * self.firmness if other else 0,
            shape_cost=shape_cost,
            lopsided_cost=LOPSIDED_COST,
        )
        return Found(ellipse, score)
