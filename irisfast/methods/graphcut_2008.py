"""Pundlik, Woodard and Birchfield's method as published, as a baseline. `graphcut` is the one to use."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisfast import kernels
from irisfast._core.labels import BACKGROUND, EYELASH, IRIS, SPECULAR
from irisfast.arrays import Bytes, Mask
from irisfast.errors import IrisNotFoundError
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse
from irisfast.stages.closeup import without_lids
from irisfast.stages.parameters import number, positive

NEIGHBOURS = 1.5  # the radius of a disc that holds a pixel's eight neighbours
SMOOTHNESS = 100  # stands for the paper's Potts weight of 1, because the cuts take whole numbers
RAYS = 360
FARTHEST = 1.5  # times the nearest boundary point's distance


@dataclass(frozen=True)
class GraphCut2008(Method):
    """A baseline: an eyelash cut and a three-label cut of the whole picture, then rays and an ellipse.

    The attributes are the constants that the paper leaves open. Lengths are in the picture's own pixels,
    and the defaults suit an iris about 200 pixels across, in infrared. It finds no lids.

    Attributes:
        glint_level: The grey above which a pixel is a reflection.
        inner_radius: Of the texture histograms' disc.
        ring_width: Of the ring around that disc.
        feature_threshold: The smaller eigenvalue above which a pixel is a point feature.
        lash_texture: The texture, from 0 to 1, at which a pixel is as likely eyelash as not.
        lash_weight: The data term's weight in the eyelash cut, beside a Potts weight of 1.
        grey_weight: What one grey level from a label's own costs in the three-label cut.
        edge: The step in grey at which the Potts weight falls to 1 / e.
        cleaning: The radius of the disc that closes and opens the eyelash mask.
        histogram_sigma: The smoothing of the histogram, in grey levels.
        max_eccentricity: Of the dark region that is taken for the pupil.
        min_confidence: A result with a lower confidence is refused. The paper refuses none.
    """

    name: ClassVar[str] = "graphcut-2008"

    glint_level: float = number(245.0, 0, 255)
    inner_radius: float = positive(3.0, 32)
    ring_width: float = number(3.0, 0, 32)
    feature_threshold: float = number(50.0, 0)
    lash_texture: float = number(0.2, 0, 1)
    lash_weight: float = positive(1.4, 1000)
    grey_weight: float = positive(0.007, 1000)
    edge: float = number(28.0, 0.01, 1000)
    cleaning: float = number(1.0, 0, 255)
    histogram_sigma: float = number(8.5, 0, 256)
    max_eccentricity: float = number(0.9, 0, 1)
    min_confidence: float = number(0.0, 0, 1)

    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        image, glints = kernels.remove_specular(grey, self.glint_level, NEIGHBOURS)
        lashes = self._cut_eyelashes(image)
        regions = self._cut_regions(image, lashes)
        pupil = kernels.choose_pupil(regions, self.max_eccentricity)
        if pupil is None:
            raise IrisNotFoundError("no eye: no dark region is round enough for a pupil")
        iris = _fit_limbus(regions, pupil)
        regions[glints] = SPECULAR
        return without_lids(grey, pupil, iris, self.min_confidence, regions)

    def _cut_eyelashes(self, image: Bytes) -> Mask:
        outer_radius = self.inner_radius + self.ring_width
        texture = kernels.texture_map(image, self.inner_radius, outer_radius, self.feature_threshold)
        # As printed the term is exp(+-texture), which always prefers one label.
        odds, weight = np.exp(texture - self.lash_texture), SMOOTHNESS * self.lash_weight
        costs = np.stack([weight * odds + 0.5, weight / odds + 0.5], -1, dtype=np.int32, casting="unsafe")
        labels, _ = kernels.min_cut(costs, *kernels.potts_weights(image, self.edge, SMOOTHNESS))
        return kernels.opening(kernels.closing(labels.view(np.bool_), self.cleaning), self.cleaning)

    def _cut_regions(self, image: Bytes, lashes: Mask) -> Bytes:
        peaks = [level for level, _ in kernels.histogram_peaks(image, self.histogram_sigma)]
        if len(peaks) < 3:
            raise IrisNotFoundError("no eye: the histogram lacks the peaks of pupil, iris and background")
        levels = peaks[2::-1]  # in the order of the labels: background, iris, pupil
        by_grey = np.rint(SMOOTHNESS * self.grey_weight * abs(np.arange(256)[:, None] - levels))
        costs = by_grey.astype(np.int32).take(image, axis=0)
        # The eyelashes are left out of the graph.
        right, down = kernels.potts_weights(image, self.edge, SMOOTHNESS)
        right[lashes[:, :-1] | lashes[:, 1:]] = down[lashes[:-1] | lashes[1:]] = 0
        regions, _ = kernels.alpha_beta_swap(costs, right, down)
        regions[lashes] = EYELASH
        return regions


def _fit_limbus(regions: Bytes, pupil: Ellipse) -> Ellipse:
    centre = pupil.x, pupil.y
    points, _ = kernels.cast_rays(regions, centre, (IRIS, BACKGROUND), pupil, band=10, count=RAYS)
    points, _ = kernels.mirror_points(points, None, centre, RAYS)
    distances = np.hypot(*(points - centre).T)
    iris = kernels.fit_ellipse(points[distances <= FARTHEST * distances.min(initial=np.inf)])
    if iris is None or max(iris.rx, iris.ry) > sum(regions.shape):
        raise IrisNotFoundError("too few rays pass from iris to background to fit the limbus", "hidden")
    return iris
