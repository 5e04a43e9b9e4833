"""Normalisation, quality and matching."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import pytest

import irisfast
from benchmarks.timings import galleries
from benchmarks.timings.inputs import eyes
from benchmarks.timings.timing import time_call
from irisfast._core import simd

GALLERY_SIZE, FAISS_BYTES, FAISS_ROTATIONS = 200_000, 512, 17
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


def test_encode(race, figure, size):
    timed = race(f"encode, {size}", lambda item: irisfast.encode(*item), segmented(size))
    for template, (image, _) in zip(timed.results, segmented(size), strict=True):
        assert template == irisfast.encode(image)
    figure(f"encode, {size}: ms added to segment", 1e3 * timed.median, at_most=0.15)


def test_compare(race, figure):
    templates = list(galleries.strangers(65))
    timed = race("compare, two templates", lambda pair: irisfast.compare(*pair), list(pairwise(templates)))
    assert not any(timed.results)
    figure("compare: microseconds", 1e6 * timed.median, at_most=10)


@pytest.fixture(scope="module")
def gallery_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "people.db"
    return path, galleries.fill(path, GALLERY_SIZE)


@pytest.mark.parametrize(("isa", "target"), [("the best instructions", 5), ("avx2", 3)])
def test_search(race, gallery_file, isa, target):
    """FAISS has no masks and tries fewer rotations. Its time does not depend on the bits."""
    faiss = pytest.importorskip("faiss")
    if isa == "avx2" and isa not in simd.supported():
        pytest.skip("this processor has no AVX2")
    faiss.omp_set_num_threads(1)
    codes = np.random.default_rng(0).integers(256, size=(GALLERY_SIZE, FAISS_BYTES), dtype=np.uint8)
    index = faiss.IndexBinaryFlat(8 * FAISS_BYTES)
    index.add(codes)
    path, probes = gallery_file
    ours, theirs = simd.active(), faiss.SIMDConfig.get_level()
    try:
        if isa == "avx2":
            simd.use(isa)
            faiss.SIMDConfig.set_level(faiss.SIMDLevel_AVX2)
        with irisfast.Gallery(path, threads=1) as gallery:
            timed = race(
                f"Gallery.search of {GALLERY_SIZE:,}, with {isa}",
                gallery.search,
                list(probes.values()),
                peer=("faiss.IndexBinaryFlat", lambda _: index.search(codes[:FAISS_ROTATIONS], 5)),
                at_least=target,
                in_process=False,
            )
    finally:
        simd.use(ours)
        faiss.SIMDConfig.set_level(theirs)
    assert [found[0].name for found in timed.results] == list(probes)


def test_search_on_two_threads(race, figure, gallery_file):
    path, probes = gallery_file
    with irisfast.Gallery(path, threads=1) as one, irisfast.Gallery(path, threads=2) as two:
        label = f"Gallery.search of {GALLERY_SIZE:,}, on two threads"
        timed = race(label, two.search, list(probes.values()), in_process=False)
        alone = np.median(time_call(one.search, list(probes.values())))
        assert timed.results == [one.search(probe) for probe in probes.values()]
    figure("Gallery.search: two threads over one", alone / timed.median, at_least=1.7)
