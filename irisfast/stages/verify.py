"""Whether a pair of outlines is an open eye, for the methods that always find some pair."""

import math

import numpy as np

from irisfast import kernels
from irisfast._core.labels import IRIS, SPECULAR
from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.shapes import Ellipse

LEAST_RADIUS = 8  # of an iris, in pixels
LEAST_USABLE = 0.08  # of the ring between the outlines
MOST_DILATION = 0.85

# The score adds up what speaks for an eye. One wholly clear outline is worth about 1.
LIMBUS_WEIGHT, SHADE_WEIGHT, CLUTTER_WEIGHT = 1.35, 0.9, 0.8
# Bright specks all over the "iris" are the gaps in a texture, such as print or gravel.
GLINT_WEIGHT = 2.5
# Chance offers more round spots the smaller they are beside the frame, and the fainter.
SMALL_SIZE, USUAL_SIZE, SIZE_WEIGHT = 0.05, 0.1, 0.9
USUAL_FRAME = 640 * 480
USUAL_CONTRAST, CONTRAST_WEIGHT = 80, 0.13
LEAST_SCORE, SURE_SCORE = 0.22, 0.6

# A drawn disc varies less than these shares of its contrast. An eye has lids and a pattern.
FLAT_IRIS, FLAT_SURROUND, FLAT_PICTURE = 0.018, 0.03, 0.012


def confidence(image: Bytes, pupil: Ellipse, iris: Ellipse, labels: Bytes, step: float, frame: int) -> float:
    """From 0 to 1, or IrisNotFoundError with the reason.

    The outlines and `labels` are in the pixels of `image`, which is best a close-up without glints.
    Each of those spans `step` pixels of an input that has `frame` pixels in all.
    """
    if iris.radius * step < LEAST_RADIUS:
        raise IrisNotFoundError(f"no eye, or its iris is under {2 * LEAST_RADIUS} pixels across")
    if pupil.radius > MOST_DILATION * iris.radius:
        raise IrisNotFoundError("no eye: there is no iris around the dark disc")
    found = kernels.weigh_evidence(image, pupil, iris)
    glints = np.count_nonzero(labels == SPECULAR) / (math.pi * iris.rx * iris.ry)
    score = _score(found, iris.radius * step / _side(frame), glints)
    if score < LEAST_SCORE:
        raise IrisNotFoundError("no eye, or a closed one: nothing has the outlines of a pupil and an iris")
    if found["pattern"] < FLAT_IRIS and (
        found["surround"] < FLAT_SURROUND or found["clutter"] < FLAT_PICTURE
    ):
        raise IrisNotFoundError("no eye: the disc is plain, with no lids and no iris pattern")
    usable = np.count_nonzero(labels == IRIS) / (math.pi * (iris.rx * iris.ry - pupil.rx * pupil.ry))
    if usable < LEAST_USABLE:
        raise IrisNotFoundError("the eye is closed, or its iris is hidden", "hidden")
    return math.tanh(score / SURE_SCORE) * math.sqrt(min(usable, 1))


def _side(frame: int) -> float:
    """Of a frame with this many pixels. Large frames are mostly finer, not busier, and so count less."""
    return math.sqrt(min(frame, math.sqrt(frame * USUAL_FRAME)))


def _score(found: dict[str, float], size: float, glints: float) -> float:
    return (
        found["pupil_edge"]
        + LIMBUS_WEIGHT * found["limbus_edge"]
        - SHADE_WEIGHT * found["iris_shade"]
        - CLUTTER_WEIGHT * found["clutter"]
        - GLINT_WEIGHT * glints
        + SIZE_WEIGHT * math.log(min(max(size, SMALL_SIZE) / USUAL_SIZE, 1))
        + CONTRAST_WEIGHT * math.log(min(found["contrast"] / USUAL_CONTRAST, 1))
    )
