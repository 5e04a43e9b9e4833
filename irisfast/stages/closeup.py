"""The iris at a fixed size, where the classical methods find reflections, lashes and lids."""

from dataclasses import dataclass

import numpy as np

from irisfast import kernels
from irisfast._core.labels import BACKGROUND, EYELASH, IRIS, SPECULAR
from irisfast.arrays import Bytes, Mask
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse, Eyelids, Window
from irisfast.stages import verify
from irisfast.stages.parameters import Parameters, number, positive

# Lengths are in the close-up's pixels.
RADIUS = 50
SHAPE = 128, 144
WIDEST_GLINT = 15, 15
GLINT_HALO = 1.5
WIDEST_LASH = 1, 7
FINE_LASH = 1, 3  # wiped out before the lids are sought
LASH_ROOT_REACH = 3.0


@dataclass(frozen=True)
class EyelashCut(Parameters):
    """The binary cut of a texture map, which is taken of the picture's thin dark strokes."""

    inner_radius: float = positive(1.5)
    outer_radius: float = positive(3.0)
    """Of the texture histograms."""
    feature_threshold: float = number(50.0, 0)
    """The smaller eigenvalue from which a pixel is a point feature."""
    threshold: float = positive(10.0)
    """The texture at which eyelash and iris are equally likely."""
    smoothness: float = number(16.0, 0)
    """The Potts weight between equal greys. The data term is about 16."""
    edge: float = positive(0.1)
    """The step in grey, as a share of the eye's contrast, at which the weight falls to 1 / e."""


@dataclass(frozen=True, eq=False)
class CloseUp:
    """`pixels` has its reflections filled in. The outlines are in its coordinates."""

    frame: tuple[int, ...]
    window: Window
    pixels: Bytes
    glints: Mask
    pupil: Ellipse
    iris: Ellipse
    levels: kernels.EyeLevels

    @classmethod
    def of(cls, grey: Bytes, pupil: Ellipse, iris: Ellipse) -> "CloseUp":
        """The outlines are in the pixels of `grey`."""
        window = Window.around(iris.x, iris.y, max(iris.extents) / RADIUS, SHAPE)
        plain = kernels.resample(grey, window, SHAPE)
        pupil, iris = map(window.inverse().ellipse_to_input, (pupil, iris))
        levels = kernels.EyeLevels(plain, pupil, iris)
        glints = kernels.find_glints(plain, kernels.opening(plain, WIDEST_GLINT), levels)
        glints = kernels.dilate(glints, GLINT_HALO)
        return cls(grey.shape, window, kernels.fill_specular(plain, glints), glints, pupil, iris, levels)

    @property
    def columns(self) -> tuple[float, float]:
        """Where the input's first and last column lie."""
        return -self.window.x / self.window.step, (self.frame[1] - 1 - self.window.x) / self.window.step

    def cut_eyelashes(self, cut: EyelashCut | None) -> Mask:
        if cut is None:
            return np.zeros(SHAPE, np.bool_)
        strokes = kernels.dark_strokes(self.pixels, kernels.closing(self.pixels, WIDEST_LASH), self.levels)
        texture = kernels.texture_map(
            strokes, cut.inner_radius, cut.outer_radius, cut.feature_threshold, normalize=False
        )
        costs = kernels.eyelash_costs(texture, self.levels, cut.threshold)
        weights = kernels.potts_weights(self.pixels, cut.edge * self.levels.contrast, cut.smoothness)
        return kernels.opening(kernels.closing(kernels.min_cut(costs, *weights)[0].view(np.bool_), 1), 1)

    def find_lids(self, regions: Bytes, lashes: Mask, levels: kernels.EyeLevels) -> Eyelids:
        """`regions` labels each pixel as background, iris or pupil."""
        labels = np.maximum(regions, lashes.view(np.uint8) * np.uint8(EYELASH))
        return kernels.find_lids(kernels.closing(self.pixels, FINE_LASH), labels, levels)

    def result(self, pupil: Ellipse, iris: Ellipse, lids: Eyelids, lashes: Mask) -> Segmentation:
        """Checks that this is an eye, and carries everything back to the input's pixels."""
        cover = kernels.keep_rooted(lashes, lids, LASH_ROOT_REACH).view(np.uint8) * np.uint8(EYELASH)
        np.maximum(cover, self.glints.view(np.uint8) * np.uint8(SPECULAR), out=cover)
        labels = kernels.paint_labels(SHAPE, pupil, iris, lids, cover)
        window = self.window
        confidence = verify.confidence(
            self.pixels, pupil, iris, labels, window.step, self.frame[0] * self.frame[1]
        )
        pupil, iris = window.ellipse_to_input(pupil), window.ellipse_to_input(iris)
        lids = window.eyelids_to_input(lids)
        return Segmentation(
            pupil, iris, lids, kernels.paint_labels(self.frame, pupil, iris, lids, cover, window), confidence
        )


def finish(grey: Bytes, pupil: Ellipse, iris: Ellipse, eyelashes: EyelashCut | None) -> Segmentation:
    """Lids, lashes, reflections and the check, for a method that finds only the two outlines."""
    close = CloseUp.of(grey, pupil, iris)
    lashes = close.cut_eyelashes(eyelashes)
    costs = kernels.region_costs(close.pixels, lashes, close.levels)
    regions = (costs[..., IRIS] <= costs[..., BACKGROUND]).view(np.uint8)
    return close.result(close.pupil, close.iris, close.find_lids(regions, lashes, close.levels), lashes)
