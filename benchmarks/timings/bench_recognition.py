"""Normalisation and quality."""

from functools import cache

import cv2
import numpy as np
import pytest

import irisfast
from benchmarks.timings.inputs import eyes
from benchmarks.timings.timing import time_call

ROWS, COLUMNS = 64, 512
DIRECTIONS = np.linspace(0, 2 * np.pi, COLUMNS, endpoint=False)
OUTWARDS = np.float32((np.arange(ROWS) + 0.5) / ROWS)[:, None]


@cache
def segmented(size):
    return [(image, irisfast.segment(image)) for image in eyes(size)]


def opencv_sheet(item):
    """Without any guard against aliasing."""
    image, seg = item
    inner, outer = (np.float32(ellipse.points(DIRECTIONS).T) for ellipse in (seg.pupil, seg.iris))
    x, y = (start + OUTWARDS * (end - start) for start, end in zip(inner, outer, strict=True))
    sheet = cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return sheet, cv2.remap(seg.labels, x, y, cv2.INTER_NEAREST) == 1


def sheets_agree(ours, theirs):
    assert np.abs(ours[0].astype(int) - theirs[0]).mean() < 1 and (ours[1] == theirs[1]).mean() > 0.999


def share_of_segmenting(timed, size):
    return timed.median / np.median(time_call(lambda image: irisfast.segment(image).mask, eyes(size)))


def test_normalize(race, figure, size):
    timed = race(
        f"rubber_sheet, through normalize to {ROWS}x{COLUMNS}, {size}",
        lambda item: irisfast.normalize(*item),
        segmented(size),
        peer=("cv2.remap", opencv_sheet),
        check=sheets_agree,
    )
    figure(
        f"normalize, {size}: share of the default method's time",
        share_of_segmenting(timed, size),
        at_most=0.2,
    )


def test_quality(race, figure, size):
    timed = race(f"quality, {size}", lambda item: irisfast.quality(*item), segmented(size))
    for measures, (_, seg) in zip(timed.results, segmented(size), strict=True):
        assert measures.iris_radius == pytest.approx(seg.iris.radius) and measures.sharpness > 0
    figure(
        f"quality, {size}: share of the default method's time", share_of_segmenting(timed, size), at_most=0.33
    )
