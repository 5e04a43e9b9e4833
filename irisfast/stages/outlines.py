"""The pupil's and the limbus's ellipses, from the labels of a close-up. Lengths are in its pixels."""

import math
from dataclasses import replace

import numpy as np

from irisfast import kernels
from irisfast._core.labels import BACKGROUND, IRIS, PUPIL
from irisfast.arrays import Bytes, Doubles
from irisfast.shapes import Ellipse, Eyelids
from irisfast.stages.closeup import RADIUS, CloseUp

# How far from its last outline each boundary's points may lie, as a share of the radius.
PUPIL_BAND, LIMBUS_BAND = 0.3, 0.2
# A point snaps to the largest rise in grey, which is taken over this many pixels on each side.
PUPIL_EDGE_WIDTH, LIMBUS_EDGE_WIDTH = 1, 2
# The rise at which a point counts half, as a share of the eye's contrast.
PUPIL_EDGE, LIMBUS_EDGE = 0.2, 0.05
# The arguments of `kernels.fit_ellipse_robust`.
PUPIL_TOLERANCE, LIMBUS_TOLERANCE = 1.5, 2.5
PUPIL_STIFFNESS, LIMBUS_STIFFNESS = 0.02, 0.05

# Two short side arcs leave the limbus's height open. So the last fit includes a whole outline at the usual
# height, whose points have this weight beside a clear boundary point's 1.
USUAL_LIMBUS_WEIGHT = 0.3
# That outline is moved by this share of the way to the pupil's height.
TOWARDS_PUPIL = 0.4
# The lower lid usually covers little of the limbus. If it covers more than the first of these, up to the
# second, the outline moves up by the third times the excess.
USUAL_LOWER_COVER, MOST_LOWER_COVER, TOWARDS_LOWER_LID = 0.1 * RADIUS, 0.4 * RADIUS, 0.15

Points = tuple[Doubles, Doubles]  # (x, y) and weights


def fit_pupil(close: CloseUp, regions: Bytes, max_eccentricity: float, rays: int) -> Ellipse:
    """The outline of the dark region that is round enough. Failing that, the rough outline."""
    region = _if_near(kernels.choose_pupil(regions, max_eccentricity), close.pupil, 2 * PUPIL_BAND)
    centre = region.x, region.y
    points = kernels.cast_rays(regions, centre, (PUPIL, IRIS), region, PUPIL_BAND, rays)
    points = kernels.snap_to_edges(
        close.pixels, *points, centre, 1, PUPIL_EDGE_WIDTH, PUPIL_EDGE * close.levels.contrast
    )
    fitted = kernels.fit_ellipse_robust(
        *points, tolerance=PUPIL_TOLERANCE, stiffness=PUPIL_STIFFNESS, shape=close.pupil
    )
    return _if_near(fitted, close.pupil, 2 * PUPIL_BAND)


def fit_limbus(close: CloseUp, regions: Bytes, pupil: Ellipse, lids: Eyelids, rays: int) -> Ellipse:
    """The outline through the steps from iris to background that lie between the lids."""
    rough = close.iris
    left, right = close.columns
    # Where the frame cuts one side off, the other side's mirror image about the pupil stands in for it.
    is_cut = rough.x - rough.extents[0] < left or rough.x + rough.extents[0] > right
    axis = pupil.x if is_cut else rough.x, rough.y

    def on_open_edges(points: Doubles, around: Ellipse, reach: int) -> Points:
        half = LIMBUS_EDGE * close.levels.contrast
        points, weights = kernels.snap_to_edges(
            close.pixels, points, None, (around.x, around.y), reach, LIMBUS_EDGE_WIDTH, half
        )
        x, y = points.T
        is_open = (lids.upper(x) < y) & (y < lids.lower(x)) & (left < x) & (x < right)
        return points[is_open], weights[is_open]

    def agreed(points: Points, last: Ellipse) -> Ellipse:
        fitted = kernels.fit_ellipse_robust(
            *points, tolerance=LIMBUS_TOLERANCE, stiffness=LIMBUS_STIFFNESS, shape=rough
        )
        return _if_near(fitted, last, 2 * LIMBUS_BAND)

    steps, _ = kernels.cast_rays(regions, (pupil.x, pupil.y), (IRIS, BACKGROUND), rough, LIMBUS_BAND, rays)
    points = kernels.mirror_points(*on_open_edges(steps, rough, 2), axis, rays)
    limbus = agreed(points, rough)

    # The fit shows where to look for the arcs that were too faint for the cut.
    directions: Doubles = np.arange(rays, dtype=np.float64) * (2 * math.pi / rays)
    found, weights = on_open_edges(limbus.points(directions), limbus, 3)
    if is_cut:
        found, weights = kernels.mirror_points(found, weights, axis, rays)
    limbus = agreed((found, weights), limbus)

    on_limbus = limbus.points(np.arctan2(found[:, 1] - limbus.y, found[:, 0] - limbus.x))
    weights *= np.hypot(*(found - on_limbus).T) < LIMBUS_TOLERANCE
    usual = _at_usual_height(limbus, pupil, lids).points(directions)
    fitted = kernels.fit_ellipse(
        np.vstack([found, usual]), np.append(weights, np.full(rays, USUAL_LIMBUS_WEIGHT))
    )
    return _if_near(fitted, limbus, LIMBUS_BAND)


def _at_usual_height(limbus: Ellipse, pupil: Ellipse, lids: Eyelids) -> Ellipse:
    covered = limbus.y + limbus.extents[1] - lids.lower(limbus.x)
    unusual = min(max(covered - USUAL_LOWER_COVER, 0), MOST_LOWER_COVER)
    return replace(limbus, y=limbus.y + TOWARDS_PUPIL * (pupil.y - limbus.y) - TOWARDS_LOWER_LID * unusual)


def _if_near(fitted: Ellipse | None, last: Ellipse, share: float) -> Ellipse:
    return fitted if fitted and fitted.distance(last) < share * last.radius else last
