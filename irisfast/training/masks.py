"""Borders read off a truth mask, for sets that give no ellipses."""

import numpy as np

from irisfast import kernels
from irisfast.arrays import Mask
from irisfast.shapes import Ellipse

LEAST_PUPIL_DEPTH = 3  # erosions that a hole must survive
LEAST_LIMBUS_ROWS = 8
# The shares of the boundary points that must lie on the fitted ellipse. Lids hide some of each.
PUPIL_AGREEMENT, LIMBUS_AGREEMENT = 0.45, 0.6


def _between(mask: Mask) -> Mask:
    spanned: Mask = np.maximum.accumulate(mask, 1) & np.maximum.accumulate(mask[:, ::-1], 1)[:, ::-1]
    return spanned


def filled(mask: Mask) -> Mask:
    """The iris between the lids is close to convex, so filling rows and columns restores the pupil."""
    return _between(_between(mask).T).T


def moment_ellipse(mask: Mask) -> Ellipse:
    rows, columns = np.nonzero(mask)
    variances, axes = np.linalg.eigh(np.cov(columns, rows) + np.eye(2) / 12)
    rx, ry = 2 * np.sqrt(variances)
    return Ellipse(columns.mean(), rows.mean(), rx, ry, np.arctan2(axes[1, 0], axes[0, 0]))


def pupil_in_hole(mask: Mask, visible: Mask) -> Ellipse | None:
    """The pupil of a mask that leaves it out. Lashes make holes too, but thinner ones."""
    core, depth = visible & ~mask, 0
    while (
        thinner := core[1:-1, 1:-1] & core[:-2, 1:-1] & core[2:, 1:-1] & core[1:-1, :-2] & core[1:-1, 2:]
    ).any():
        core, depth = thinner, depth + 1
    if depth < LEAST_PUPIL_DEPTH:
        return None
    y, x = np.argwhere(core)[core.sum() // 2] + depth
    reach, steps, rays = 3 * depth, 12 * depth, 90
    centre, rim = Ellipse(x, y, 0.01, 0.01), Ellipse(x, y, reach, reach)
    hits = kernels.unwrap(mask * np.uint8(255), centre, rim, (steps, rays)) > 127
    directions = 2 * np.pi * np.arange(rays) / rays
    points = (x + 1j * y + hits.argmax(0) * reach / steps * np.exp(1j * directions))[hits.any(0)]
    tolerance = 0.5 + 0.05 * depth
    pupil = kernels.fit_ellipse_robust(np.c_[points.real, points.imag], tolerance=tolerance)
    if pupil is None:
        return None
    fitted = pupil.points(np.angle(points - pupil.x - 1j * pupil.y)) @ [1, 1j]
    return pupil if (abs(fitted - points) < tolerance).sum() > PUPIL_AGREEMENT * rays else None


def limbus_of(visible: Mask) -> Ellipse | None:
    """The limbus of a filled mask, from the ends of its rows. None unless most of them agree."""
    rows = np.flatnonzero(visible.any(1))
    if len(rows) < LEAST_LIMBUS_ROWS:
        return None
    left = visible[rows].argmax(1) - 0.5
    right = visible.shape[1] - visible[rows, ::-1].argmax(1) - 0.5
    points = np.c_[np.r_[left, right], np.r_[rows, rows]]
    tolerance = 0.5 + 0.02 * (right - left).max()
    limbus = kernels.fit_ellipse_robust(points, tolerance=tolerance, stiffness=0.1)
    if limbus is None:
        return None
    fitted = limbus.points(np.arctan2(points[:, 1] - limbus.y, points[:, 0] - limbus.x))
    return limbus if (np.hypot(*(fitted - points).T) < tolerance).mean() > LIMBUS_AGREEMENT else None
