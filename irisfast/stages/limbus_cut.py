"""The cut that finds the limbus, anywhere in a wide band around a rough outline."""

import math

import numpy as np

from irisfast import kernels
from irisfast._core.circles import NO_EDGE_WEIGHT
from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse
from irisfast.stages.views import close_view

SHEET = RAYS, COLUMNS = 48, 32
INNER, OUTER = 0.72, 1.45  # the band, in radii of the rough limbus
CLEAR_OF_PUPIL = 1.15  # the band starts at least this many of the pupil's radii out
TOWARDS_PUPIL = 0.5  # the sheet's centre lies this share of the way from the limbus's to the pupil's
TOLERANCE, STIFFNESS = 4.0, 0.05  # of the fit; the first is in pixels of the close view

# Clockwise from 12 o'clock, as `kernels.polar_sheet` casts them.
_ANGLES = 2 * np.pi * ((np.arange(RAYS) + 0.5) / RAYS - 0.25)
_DIRECTIONS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]


def cut_limbus(grey: Bytes, pupil: Ellipse, rough: Ellipse) -> Ellipse:
    """The ellipse through the border between the labels iris and background, on a polar sheet.

    `rough` places the sheet and has no part in the energy. It is returned as it is if the border
    follows no edge at all.
    """
    view = close_view(grey, rough)
    pupil, near = map(view.window.inverse().ellipse_to_input, (pupil, rough))
    x, y = near.x + TOWARDS_PUPIL * (pupil.x - near.x), near.y + TOWARDS_PUPIL * (pupil.y - near.y)
    inner = max(INNER * near.radius, min(CLEAR_OF_PUPIL * pupil.radius, near.radius))
    step = math.log(OUTER * near.radius / inner) / (COLUMNS - 1)
    grid = x, y, inner, step
    sheet = kernels.polar_sheet(view.even, grid, SHEET)
    costs, along, across = kernels.limbus_terms(sheet, grid, view.even.shape)
    labels, _ = kernels.min_cut(costs, along, across)

    rays, columns = np.nonzero(labels[:, :-1] > labels[:, 1:])
    points = (x, y) + _DIRECTIONS[rays] * (inner * np.exp(step * (columns[:, None] + 0.5)))
    clearness = 1 - along[rays, columns] / NO_EDGE_WEIGHT
    found = kernels.fit_ellipse_robust(
        points, clearness, tolerance=TOLERANCE, stiffness=STIFFNESS, shape=near
    )
    if found is None or found.distance(near) > near.radius:
        return rough
    return view.window.ellipse_to_input(found)
