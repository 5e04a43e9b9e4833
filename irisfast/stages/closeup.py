"""The iris at a fixed size, where the classical methods find reflections, lashes and lids."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from irisfast import kernels
from irisfast._core.labels import BACKGROUND, EYELASH, IRIS, PUPIL, SPECULAR
from irisfast.arrays import Bytes, Floats, Ints, Mask
from irisfast.errors import ArgumentError, IrisNotFoundError
from irisfast.results import Region, Segmentation
from irisfast.shapes import Ellipse, Eyelids, Lid, Window
from irisfast.stages import verify
from irisfast.stages.parameters import Parameters, number, positive

# Lengths are in the close-up's pixels.
RADIUS = 50
SHAPE = 128, 144
WIDEST_GLINT = 15, 15
GLINT_HALO = 1.5
WIDEST_LASH = 1, 7
FINE_LASH = 1, 3  # wiped out before the lids are sought
LASH_ROOT_REACH = 3.0  # a textured region is eyelash only if it comes this near to a lid
# At the upper lid the texture gains this share of its threshold. The gain fades out over this depth.
ROOT_TEXTURE, ROOT_DEPTH = 0.45, 10
_ROWS, _COLUMNS = np.arange(SHAPE[0], dtype=np.float32)[:, None], np.arange(SHAPE[1], dtype=np.float64)

LEAST_USABLE = 0.08  # of the ring between the outlines
MIN_CONFIDENCE = 0.5


@dataclass(frozen=True)
class EyelashCut(Parameters):
    """The binary cut that finds eyelashes, from the picture's thin dark strokes and from shade.

    Lengths are in pixels of a close-up in which the iris is 100 pixels across.

    Attributes:
        inner_radius: Of the texture histograms' disc.
        outer_radius: Of their ring.
        feature_threshold: The smaller eigenvalue above which a pixel is a point feature.
        threshold: The texture at which eyelash and iris are equally likely. Higher marks fewer lashes.
        smoothness: The Potts weight between equal greys. The data term is about 16.
        edge: The step in grey, as a share of the eye's contrast, at which that weight falls to 1 / e.
    """

    inner_radius: float = positive(1.5, 64)
    outer_radius: float = positive(3.0, 64)
    feature_threshold: float = number(50.0, 0)
    threshold: float = positive(15.0)
    smoothness: float = number(16.0, 0)
    edge: float = positive(0.045)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.inner_radius > self.outer_radius:
            raise ArgumentError("EyelashCut: inner_radius must not exceed outer_radius")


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
    eyelashes: EyelashCut | None

    @classmethod
    def of(cls, grey: Bytes, pupil: Ellipse, iris: Ellipse, eyelashes: EyelashCut | None = None) -> "CloseUp":
        """The outlines are in the pixels of `grey`."""
        window = Window.around(iris.x, iris.y, max(iris.extents) / RADIUS, SHAPE)
        plain = kernels.resample(grey, window, SHAPE)
        pupil, iris = map(window.inverse().ellipse_to_input, (pupil, iris))
        levels = kernels.EyeLevels(plain, pupil, iris)
        glints = kernels.find_glints(plain, kernels.opening(plain, WIDEST_GLINT), levels)
        glints = kernels.dilate(glints, GLINT_HALO)
        return cls(
            grey.shape, window, kernels.fill_specular(plain, glints), glints, pupil, iris, levels, eyelashes
        )

    @property
    def columns(self) -> tuple[float, float]:
        """Where the input's first and last column lie."""
        return -self.window.x / self.window.step, (self.frame[1] - 1 - self.window.x) / self.window.step

    @cached_property
    def _lash_terms(self) -> tuple[Floats, tuple[Ints, Ints]]:
        """The texture map and the Potts weights, which both rounds of the eyelash cut use."""
        cut = self.eyelashes
        assert cut
        strokes = kernels.dark_strokes(self.pixels, kernels.closing(self.pixels, WIDEST_LASH), self.levels)
        texture = kernels.texture_map(
            strokes, cut.inner_radius, cut.outer_radius, cut.feature_threshold, normalize=False
        )
        return texture, kernels.potts_weights(self.pixels, cut.edge * self.levels.contrast, cut.smoothness)

    def cut_eyelashes(self, lids: Eyelids | None = None) -> Mask:
        """The mask of the eyelashes. Once the lids are known, less texture is enough under the upper one."""
        if self.eyelashes is None:
            return np.zeros(SHAPE, np.bool_)
        (texture, weights), threshold = self._lash_terms, self.eyelashes.threshold
        if lids:
            gain = (lids.upper(_COLUMNS) + ROOT_DEPTH).astype(np.float32) - _ROWS
            np.clip(gain, 0, ROOT_DEPTH, out=gain)
            texture = texture + gain * (ROOT_TEXTURE * threshold / ROOT_DEPTH)
        costs = kernels.eyelash_costs(texture, self.levels, threshold, self.pixels)
        return kernels.opening(kernels.closing(kernels.min_cut(costs, *weights)[0].view(np.bool_), 1), 1)

    def find_lids(self, regions: Bytes, lashes: Mask, levels: kernels.EyeLevels) -> Eyelids:
        """`regions` labels each pixel as background, iris or pupil."""
        labels = np.maximum(regions, lashes.view(np.uint8) * np.uint8(EYELASH))
        pixels = kernels.closing(self.pixels, FINE_LASH)
        # Beyond the input's sides its edge pixels are drawn out into streaks, which would pass for lids.
        left, right = self.columns
        for beyond in np.s_[:, : max(math.ceil(left), 0)], np.s_[:, max(math.ceil(right), 0) :]:
            pixels[beyond], labels[beyond] = 0, IRIS
        return kernels.find_lids(pixels, labels, levels)

    def judge(self, pupil: Ellipse, iris: Ellipse, levels: kernels.EyeLevels) -> verify.Verdict:
        """How likely it is that both outlines are right. `levels` are measured around them."""
        measures = verify.measure(self.pixels, self.glints, pupil, iris, levels, self.window, self.frame)
        return verify.judge(measures, iris.radius * self.window.step)

    def result(self, pupil: Ellipse, iris: Ellipse, lids: Eyelids, confidence: float) -> Segmentation:
        """The result in the input's pixels. Raises IrisNotFoundError if hardly any iris shows."""
        lashes = kernels.keep_rooted(self.cut_eyelashes(lids), lids, LASH_ROOT_REACH)
        cover = lashes.view(np.uint8) * np.uint8(EYELASH)
        np.maximum(cover, self.glints.view(np.uint8) * np.uint8(SPECULAR), out=cover)
        usable = np.count_nonzero(kernels.paint_labels(SHAPE, pupil, iris, lids, cover) == IRIS)
        if usable <= LEAST_USABLE * math.pi * max(iris.radius**2 - pupil.radius**2, 0):
            raise IrisNotFoundError("the eye is nearly closed, or its iris is hidden", "hidden")
        window = self.window
        pupil, iris = window.ellipse_to_input(pupil), window.ellipse_to_input(iris)
        lids = window.eyelids_to_input(lids)
        return Segmentation(pupil, iris, lids, self._paint(pupil, iris, lids, cover), confidence)

    def _paint(self, pupil: Ellipse, iris: Ellipse, lids: Eyelids, cover: Bytes) -> Region:
        """The labels of the input's box round the outlines, which are in its pixels."""
        height, width = self.frame
        reach = max(*iris.extents, max(pupil.extents) + math.hypot(pupil.x - iris.x, pupil.y - iris.y)) + 1
        top, left = (
            min(max(int(centre - reach), 0), side - 1) for centre, side in ((iris.y, height), (iris.x, width))
        )
        rows, columns = min(int(2 * reach) + 2, height - top), min(int(2 * reach) + 2, width - left)
        to_box, window = (
            Window(-left, -top, 1),
            replace(self.window, x=self.window.x - left, y=self.window.y - top),
        )
        outlines = (
            to_box.ellipse_to_input(pupil),
            to_box.ellipse_to_input(iris),
            to_box.eyelids_to_input(lids),
        )
        return Region(
            kernels.paint_labels((rows, columns), *outlines, cover, window), top, left, (height, width)
        )


def finish(
    grey: Bytes,
    pupil: Ellipse,
    iris: Ellipse,
    eyelashes: EyelashCut | None = None,
    min_confidence: float = MIN_CONFIDENCE,
) -> Segmentation:
    """Add the lids, lashes, reflections and confidence, for a method that finds only the two outlines.

    Args:
        grey: The picture.
        pupil: The pupil's outline, in its pixels.
        iris: The limbus's.
        eyelashes: The eyelash cut's parameters. None leaves it out.
        min_confidence: The lowest probability of both outlines being right that is accepted.

    Returns:
        The segmentation, with those outlines.

    Raises:
        IrisNotFoundError: The confidence is lower, or hardly any iris shows.
    """
    close = CloseUp.of(grey, pupil, iris, eyelashes)
    confidence = close.judge(close.pupil, close.iris, close.levels).at_least(min_confidence)
    lashes = close.cut_eyelashes()
    costs = kernels.region_costs(close.pixels, lashes, close.levels)
    regions = (costs[..., IRIS] <= costs[..., BACKGROUND]).view(np.uint8)
    lids = close.find_lids(regions, lashes, close.levels)
    return close.result(close.pupil, close.iris, lids, confidence)


def without_lids(
    grey: Bytes, pupil: Ellipse, iris: Ellipse, min_confidence: float, regions: Bytes | None = None
) -> Segmentation:
    """The result of a method that seeks no lids: they lie along the frame. Only the confidence is added.

    The ring between the outlines takes its labels from `regions`, or else is all iris.
    """
    close = CloseUp.of(grey, pupil, iris)
    confidence = close.judge(close.pupil, close.iris, close.levels).at_least(min_confidence)
    lids = Eyelids(Lid(0, -1, 0, 0), Lid(0, len(grey), 0, 0))
    labels = kernels.paint_labels(grey.shape, pupil, iris, lids)
    if regions is not None:
        np.copyto(labels, regions * (regions != PUPIL), where=labels == IRIS)
    return Segmentation(pupil, iris, lids, labels, confidence)
