"""The features of an eye's border pixels, and of other pixels, as the search will meet them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from irisfast import kernels
from irisfast.arrays import Doubles, Floats, Mask
from irisfast.methods.daugman import Daugman
from irisfast.methods.svdd import FLAT
from irisfast.shapes import Ellipse
from irisfast.stages.border_classifier import FEATURES, MOMENT_RADIUS, Frame
from irisfast.stages.borders import LIMBUS, NEAR_RATIO, PUPIL, Border, polar_grid
from irisfast.stages.views import View, close_view, whole_view
from irisfast.training.svdd.eyes import Eye

# Distances from the true border, in pixels of a view or columns of a sheet. Between the two, the
# truth is too rough to say.
ON_BORDER, OFF_BORDER = 0.6, 2.0
BORDER_PIXELS, OTHER_PIXELS = 8, 16  # kept from each view or sheet
# The mean gradient across a true border is at least this. Some sets guess at pupils they cannot see.
LEAST_RISE = 1.0
DECOYS = 4  # the best few circles of a plain search
W10 = 9  # its place among the features
RAMP_MOMENT = (2 * MOMENT_RADIUS + 1) * sum(i * i for i in range(-MOMENT_RADIUS, MOMENT_RADIUS + 1))

Pixels = tuple[tuple[str, Frame], Floats, Floats]


@dataclass(frozen=True)
class _Truth:
    """One border of an eye, as one view shows it."""

    eye: Eye
    view: View
    border: Border
    ellipse: Ellipse  # in the view

    def depth(self, x: Doubles, y: Doubles) -> Doubles:
        """The logarithm of the distance from the centre over the border's."""
        depth: Doubles = np.log(self.ellipse.level(x, y) + 1e-9)
        return depth

    def in_frame(self, x: Doubles, y: Doubles) -> Mask:
        height, width = self.view.even.shape
        inside: Mask = (x >= 0) & (y >= 0) & (x <= width - 1) & (y <= height - 1)
        return inside

    def in_view(self, x: Doubles, y: Doubles) -> Mask:
        """Whether points on the border are clear of the lids."""
        window, whole = self.view.window, self.eye.pupil if self.border is PUPIL else self.eye.limbus
        assert whole
        return self.eye.shows(whole, window.x + window.step * x, window.y + window.step * y)


def eye_pixels(eye: Eye, rng: np.random.Generator) -> Iterator[Pixels]:
    """For each classifier that this eye can teach: rows of border features, and of others."""
    whole = whole_view(eye.grey)
    views = [whole, close_view(eye.grey, eye.limbus)] if eye.limbus else [whole]
    edges = kernels.edge_points(whole.even, FLAT).astype(np.float64)
    features = kernels.border_features(whole.even, MOMENT_RADIUS)
    for border, ellipse in (PUPIL, eye.pupil), (LIMBUS, eye.limbus):
        if ellipse is None:
            continue
        truths = [
            _Truth(eye, view, border, view.window.inverse().ellipse_to_input(ellipse)) for view in views
        ]
        truth = truths[rng.integers(len(truths))]
        x, y = rng.normal((truth.ellipse.x, truth.ellipse.y), border.reach / 4 * truth.ellipse.radius)
        middle = truth.ellipse.radius * math.exp(rng.uniform(-0.5, 0.5))
        on, off = _sheet_pixels(truth, x, y, (middle / 2.2, middle * 2.2))
        if not len(on) or on[:, W10].mean() < LEAST_RISE * RAMP_MOMENT:
            continue
        others = np.concatenate([_some(off, OTHER_PIXELS // 2, rng), _decoy_pixels(truths[0], rng)])
        yield (border.name, "polar"), _some(on, BORDER_PIXELS, rng), others
        on, off = _picture_pixels(truths[0], edges, features)
        yield (border.name, "picture"), _some(on, BORDER_PIXELS, rng), _some(off, OTHER_PIXELS, rng)


def _picture_pixels(truth: _Truth, edges: Doubles, features: Floats) -> tuple[Floats, Floats]:
    x, y, normal_x, normal_y, _ = edges
    e = truth.ellipse
    gap = abs(truth.depth(x, y)) / (1 / e.radius + 0.03)  # a large border is marked less exactly
    outwards = (x - e.x) * normal_x + (y - e.y) * normal_y > 0.8 * np.hypot(x - e.x, y - e.y)
    height, width = features.shape[1:]
    rows = features[:, y.round().clip(0, height - 1).astype(int), x.round().clip(0, width - 1).astype(int)].T
    return rows[(gap < ON_BORDER) & outwards & truth.in_view(x, y)], rows[gap > OFF_BORDER]


def _decoy_pixels(truth: _Truth, rng: np.random.Generator) -> Floats:
    """From around a circle that is not the border, but that a plain search would propose."""
    e = truth.ellipse
    if truth.border is LIMBUS and rng.random() < 0.5:  # as if the iris were a pupil
        _, off = _sheet_pixels(truth, e.x, e.y, (1.5 * e.radius, 6 * e.radius))
        return _some(off[off[:, W10] > LEAST_RISE * RAMP_MOMENT], OTHER_PIXELS // 2, rng)
    proposals = Daugman(proposals=DECOYS).propose(truth.view.even, truth.border)
    for x, y, radius, _ in rng.permutation(proposals).tolist():
        if math.hypot(x - e.x, y - e.y) + abs(radius - e.radius) > e.radius / 2:
            _, off = _sheet_pixels(truth, x, y, (radius / NEAR_RATIO, radius * NEAR_RATIO))
            return _some(off, OTHER_PIXELS // 2, rng)
    return np.empty((0, FEATURES), np.float32)


def _sheet_pixels(
    truth: _Truth, centre_x: float, centre_y: float, radii: tuple[float, float]
) -> tuple[Floats, Floats]:
    border = truth.border
    grid, (rays, columns) = polar_grid(border, centre_x, centre_y, radii)
    sheet = kernels.polar_sheet(truth.view.even, grid, (rays, columns))
    rows = kernels.border_features(sheet, MOMENT_RADIUS).reshape(FEATURES, -1).T
    directions = np.exp(2j * np.pi * ((np.arange(rays) + 0.5) / rays - 0.25))
    places = np.outer(directions, grid[2] * np.exp(border.step * np.arange(columns))).ravel()
    x, y = places.real + centre_x, places.imag + centre_y
    gap, inside = abs(truth.depth(x, y)) / border.step, truth.in_frame(x, y)
    return rows[inside & (gap < ON_BORDER) & truth.in_view(x, y)], rows[inside & (gap > OFF_BORDER)]


def _some(rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    return rows[rng.choice(len(rows), min(count, len(rows)), replace=False)]
