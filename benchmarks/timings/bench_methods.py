"""Methods."""

import multiprocessing
from functools import partial

import numpy as np
import pytest
from PIL import Image

from benchmarks.timings import peers, timing
from benchmarks.timings.inputs import LARGE, USUAL, eyes
from benchmarks.timings.segmenting import first_call_megabytes, seconds_by_stage, segment
from irisfast.methods import BASELINES

SPEEDUPS = {"neural": 8, "graphcut": 2, "svdd": 2, "daugman": 1, "wildes": 1}
MEGABYTES = {"neural": 10, "graphcut": 30}
# Enough for a 99th percentile. The other sizes, and comparisons of commits, take fewer.
MANY, FEW = 200, 12


@pytest.fixture(params=SPEEDUPS)
def method(request):
    return request.param


def assert_mostly_found(results):
    assert np.mean([result is not None for result in results]) >= 0.9


def assert_pupils_agree(results, images):
    """With cheshm's, in most pictures: either may be wrong on some."""
    gaps = [
        np.hypot(*np.subtract(theirs[0]["center"], (ours.pupil.x, ours.pupil.y))) / ours.iris.radius
        for ours, theirs in zip(results, map(peers.cheshm, images), strict=False)
        if ours and theirs
    ]
    assert np.median(gaps) < 0.1


def test_array(race, figure, record, method, size, pytestconfig):
    complete = size == USUAL and not pytestconfig.getoption("ours_only")
    images = eyes(size, MANY if complete else FEW)
    timed = race(
        f"{method}, {size}",
        partial(segment, method),
        images,
        peer=("cheshm", peers.cheshm),
        at_least=SPEEDUPS[method] if complete else None,
        passes=3,
    )
    assert_mostly_found(timed.results)
    if not complete:
        return
    assert_pupils_agree(timed.results, images[:FEW])
    figure(
        f"{method}, {size}: 99th percentile of {len(images)} eyes over the median",
        np.percentile(timed.seconds, 99) / timed.median,
        at_most=2,
    )
    record["stages"][method] = seconds_by_stage(partial(segment, method), images[:: len(images) // FEW])


@pytest.mark.parametrize("baseline", BASELINES)
def test_paper_as_published(race, figure, baseline):
    timed = race(f"{baseline}, {USUAL}", partial(segment, baseline), eyes(USUAL, FEW))
    # A refusal may come early, so the slowest call is the one that counts.
    figure(f"{baseline}, {USUAL}: slowest of {FEW} eyes, ms", 1e3 * max(timed.seconds), at_most=50)


def test_path(race, method, tmp_path):
    paths = [tmp_path / f"{i}.jpg" for i in range(FEW)]
    for image, path in zip(eyes(USUAL, FEW), paths, strict=True):
        Image.fromarray(image).save(path, quality=90)
    timed = race(
        f"{method}, {USUAL}, from a JPEG file",
        partial(segment, method),
        paths,
        peer=("Pillow and cheshm", lambda path: peers.cheshm(np.array(Image.open(path)))),
    )
    assert_mostly_found(timed.results)


@pytest.mark.untracked
def test_growth(figure, method, tmp_path):
    seconds, megabytes = {}, {}
    for size in (USUAL, LARGE):
        images = eyes(size, FEW)
        seconds[size] = timing.time_call(partial(segment, method), images)
        np.save(tmp_path / "eye.npy", images[0])
        with multiprocessing.get_context("spawn").Pool(1) as fresh_process:
            megabytes[size] = fresh_process.apply(first_call_megabytes, (method, tmp_path / "eye.npy"))
    figure(
        f"{method}: time for 10.2 times the pixels, as a multiple",
        np.median(seconds[LARGE] / seconds[USUAL]),
        at_most=12,
    )
    if megabytes[USUAL]:
        figure(
            f"{method}: memory for 10.2 times the pixels, as a multiple",
            megabytes[LARGE] / megabytes[USUAL],
            at_most=12,
        )
        figure(f"{method}, {USUAL}: working memory, MB", megabytes[USUAL], at_most=MEGABYTES.get(method))
