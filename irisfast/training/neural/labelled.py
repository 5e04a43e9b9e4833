"""Examples from real images. Sets differ in what they mark, so each map learns only what is known."""

import numpy as np
from PIL import Image, ImageFilter

from irisfast import kernels
from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.datasets import Sample
from irisfast.image import as_grey
from irisfast.models.network import NO_EYE
from irisfast.shapes import Ellipse, Window
from irisfast.training.masks import filled, moment_ellipse, pupil_in_hole
from irisfast.training.neural.examples import (
    Example,
    Truth,
    circle,
    density,
    ellipse_depth,
    fringe,
    make_example,
)

IRIS_PER_PUPIL = 2.7  # stands in for the iris's size where a set marks only the pupil
LASH_REACH = 0.35  # in iris radii: how far above a usable mask the lid may be
LASH_LENGTH = 0.5  # and how far below the lid a dark streak is taken for a lash
SAME_PUPIL = 0.15  # of its radius: a hole in the mask this near to the given pupil is that pupil
COARSE_MARGIN = 0.09  # in iris radii: how far short of the iris's edge a coarse mask may stop
CLEAR_BY_LID = 0.15  # the trust in a pixel that looks clear but lies where soft lashes fall
MIN_MASK_PIXELS = 20


def labelled_example(
    sample: Sample, coarse: bool = False, others: tuple[Ellipse, ...] = ()
) -> Example | None:
    """None where the truth marks nothing.

    A `coarse` mask says nothing of the pixels just outside it. `others` are the picture's other irises.
    """
    grey = as_grey(sample.image)
    pupil, limbus = sample.pupil, sample.iris
    mask = sample.read_mask(grey.shape) if sample.mask else None
    if mask is not None and mask.sum() < MIN_MASK_PIXELS:
        mask = None
    if mask is not None and sample.mask_kind == "pupil":
        pupil, mask = pupil or moment_ellipse(mask), None
    visible = None if mask is None else filled(mask)
    if mask is not None and visible is not None:
        # A mask follows the pupil more closely than the circles that many sets give beside it.
        hole = pupil_in_hole(mask, visible)
        if hole and (not pupil or hole.distance(pupil) < SAME_PUPIL * pupil.radius):
            pupil = hole

    if limbus:
        place = circle(limbus.x, limbus.y, max(limbus.rx, limbus.ry))
    elif visible is not None:
        rows, columns = np.nonzero(visible)
        middle = pupil.y if pupil else (rows.min() + rows.max()) / 2
        place = circle((columns.min() + columns.max()) / 2, middle, max(np.ptp(rows), np.ptp(columns)) / 2)
    elif pupil:
        place = circle(pupil.x, pupil.y, IRIS_PER_PUPIL * max(pupil.rx, pupil.ry))
    else:
        return None

    lids = _lid_rows(sample, grey.shape[1])
    y = np.arange(len(grey))[:, None]
    opening = None if lids is None else (lids[0] < y) & (y < lids[1])
    visible_known = lashes = glints = None
    cover_known: Mask | Doubles | None = None
    inside = visible if visible is not None else ellipse_depth(limbus, grey.shape) > 0 if limbus else None
    if inside is not None and inside.any():
        ring = inside & (ellipse_depth(pupil, grey.shape) < -1) if pupil else inside
        dark, streaks, bright, glints = _specks(grey, inside, place.rx)
        if mask is not None and sample.mask_kind == "usable":
            # A usable mask stops below the lashes, and does not say where the lid is.
            above = _filled_upwards(inside, round(LASH_REACH * place.rx)) & ~inside & (y < place.y)
            above &= ~bright  # that is the lid's skin
            visible_known, covered = ~above, (ring | above) & ~mask
            glints = covered & bright
            lashes, cover_known = covered & ~bright, mask | covered
        else:
            # Such a set marks neither, so only what is plainly clear, a glint or a lash counts.
            by_lid = ring & (inside.cumsum(0) < LASH_LENGTH * place.rx) & (y < place.y)
            lashes = fringe(streaks & by_lid, place.rx) & (mask is not None)
            doubtful = dark | bright | (by_lid & (density(dark & ring, 3 * place.rx) > 0.1))
            trust = np.where(by_lid & (mask is not None), CLEAR_BY_LID, 1)
            cover_known = ring * np.where(glints | lashes, 1, trust * ~doubtful)
    if coarse and visible is not None:
        side = 2 * round(COARSE_MARGIN * place.rx) + 1
        beside = kernels.dilate(visible, (side, side)) & ~visible
        visible_known = ~beside if visible_known is None else visible_known & ~beside
    truth = Truth(pupil, limbus, visible, visible_known, opening, lashes, glints, cover_known, lids)
    return make_example(grey, place, truth, sized=bool(limbus) or visible is not None, others=others)


def skin_example(eye: Example, rng: np.random.Generator) -> Example | None:
    """A part of the picture that is clear of every iris, if a few tries find one."""
    height, width = eye.frame.shape
    for _ in range(20):
        rows, columns = (int(side * rng.uniform(0.12, 0.9)) for side in (height, width))
        top, left = int(rng.integers(height - rows + 1)), int(rng.integers(width - columns + 1))
        if eye.others and rng.random() < 0.6:  # the nose and the mouth
            other = eye.others[0]
            span = abs(eye.place.x - other.x)
            rows, columns = (int(span * rng.uniform(0.3, 1.2)) for _ in range(2))
            x, y = (
                (eye.place.x + other.x) / 2 + span * rng.normal(0, 0.2),
                other.y + span * rng.uniform(0.5, 1.2),
            )
            top, left = max(int(y - rows / 2), 0), max(int(x - columns / 2), 0)
        part = eye.frame[top : top + rows, left : left + columns]
        is_clear = all(
            max(abs(left + columns / 2 - e.x) - columns / 2, abs(top + rows / 2 - e.y) - rows / 2) > e.rx
            for e in (eye.place, *eye.others)
        )
        if is_clear and min(part.shape) >= 24:
            return no_eye_example(part, rng)
    return None


def no_eye_example(grey: Bytes, rng: np.random.Generator) -> Example:
    height, width = grey.shape
    x, y = rng.uniform(0.15, 0.85, 2) * (width, height)
    return make_example(grey, circle(x, y, min(height, width) * rng.uniform(0.12, 0.5)), Truth(), NO_EYE)


def _lid_rows(sample: Sample, width: int) -> tuple[Doubles, Doubles] | None:
    upper, lower = sample.upper_lid, sample.lower_lid
    if not (upper and lower):
        return None
    rise, fall = (np.sqrt((c.radius**2 - (np.arange(width) - c.x) ** 2).clip(0)) for c in (upper, lower))
    return upper.y - rise, lower.y + fall


def _filled_upwards(mask: Mask, rows: int) -> Mask:
    below = np.pad(mask, ((0, rows), (0, 0)))[::-1].cumsum(0)[::-1]
    reached: Mask = below[: len(mask)] > below[rows:]
    return reached


def _specks(grey: Bytes, iris: Mask, radius: float) -> tuple[Mask, Mask, Mask, Mask]:
    """Where there may be a lash, and surely is; where there may be a glint, and surely is."""
    step = max(1, radius / 12)
    small = kernels.resample(
        grey, Window(0, 0, step), (int(len(grey) / step) + 1, int(grey.shape[1] / step) + 1)
    )
    median = np.asarray(Image.fromarray(small).filter(ImageFilter.MedianFilter(5)))
    around = kernels.resample(median, Window(0, 0, 1 / step), (len(grey), grey.shape[1]))
    excess = grey.astype(np.float32) - around
    level, spread = np.median(grey[iris]), np.median(abs(excess[iris])) + 0.5
    # Further from the lid, smooth darkness is shadow or a dark iris.
    dark = (excess < -4 * spread) | ((grey < 0.65 * level) & (iris.cumsum(0) < 0.2 * radius))
    bright = (excess > 5 * spread) | (grey > level + 0.35 * (255 - level))
    streaks = (excess < -5 * spread) & (excess < -0.12 * level) & (grey < 0.75 * level)
    glints = (grey > level + 0.6 * (255 - level)) & (excess > 10 * spread)
    return _grown(dark), streaks, _grown(bright), _grown(glints)


def _grown(mask: Mask) -> Mask:
    wider = mask | np.roll(mask, 1, 1) | np.roll(mask, -1, 1)
    grown: Mask = wider | np.roll(wider, 1, 0) | np.roll(wider, -1, 0)
    return grown
