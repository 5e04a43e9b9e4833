"""Threads, forked workers and spawned workers get the results of a single thread."""

import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache

import pytest

import irisfast
from irisfast.methods import METHODS
from irisfast.synthetic import Scene, render

THREADS = 16


@cache
def jobs():
    """Different sizes, so that a buffer wrongly kept from one call would show in the next."""
    sizes = [(320, 240, 60), (200, 200, 45), (401, 277, 80)]
    eyes = [render(Scene(width=w, height=h, iris_radius=radius, identity=w)).image for w, h, radius in sizes]
    return [(eye, method) for eye in eyes for method in METHODS]


def fingerprint(job):
    image, method = job
    seg = irisfast.segment(image, method)
    sheet, valid = irisfast.normalize(image, seg)
    shapes = seg.pupil, seg.iris, seg.eyelids, seg.confidence
    return shapes, irisfast.quality(image, seg), seg.labels.tobytes(), sheet.tobytes(), valid.tobytes()


@cache
def expected():
    assert jobs()
    return [*map(fingerprint, jobs())]


def test_sixteen_threads_at_once():
    gate, count = threading.Barrier(THREADS), len(jobs())

    def work(first):
        gate.wait()
        order = [(first + step) % count for step in range(count)]
        return [index for index in order if fingerprint(jobs()[index]) != expected()[index]]

    expected()
    with ThreadPoolExecutor(THREADS) as pool:
        assert [*pool.map(work, range(THREADS))] == [[]] * THREADS


@pytest.mark.parametrize("start", multiprocessing.get_all_start_methods())
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # other tests leave threads behind
def test_worker_processes(start):
    alone = expected()  # first, so that a fork inherits whatever the parent has cached
    with ProcessPoolExecutor(2, multiprocessing.get_context(start)) as pool:
        assert [*pool.map(fingerprint, jobs())] == alone
