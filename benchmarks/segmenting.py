"""Watches a whole segmentation from outside."""

import sys
import time
from collections import Counter

import numpy as np

import irisfast
from benchmarks import memory, timing

OUTSIDE_THE_CORE = "Python and NumPy"


def segment(method, image):
    """With the masks, which are otherwise built on first use. None where the method refuses."""
    try:
        result = irisfast.segment(image, method=method)
    except irisfast.IrisNotFoundError:
        return None
    _ = result.mask, result.visible
    return result


def first_call_megabytes(method, path):
    """For a new process, so that the model and anything kept between calls count too."""
    image = np.load(path)
    return memory.peak_megabytes(lambda: segment(method, image))


def seconds_by_stage(call, images):
    """{function of the core: (calls, seconds)} for the mean image, in the order of first use."""
    calls, seconds, started = Counter(), Counter(), 0.0

    def watch(_frame, event, function):
        nonlocal started
        now = time.perf_counter()
        if event.startswith("c_") and (function.__module__ or "").startswith("irisfast._core"):
            if event == "c_call":
                started = time.perf_counter()
            else:
                calls[function.__name__] += 1
                seconds[function.__name__] += now - started

    # Profiling slows Python down, so its share is what remains of a pass without it.
    total = timing.time_call(call, images).sum()
    sys.setprofile(watch)
    try:
        timing.one_pass(call, images)
    finally:
        sys.setprofile(None)
    stages = {name: (calls[name] / len(images), seconds[name] / len(images)) for name in calls}
    return stages | {OUTSIDE_THE_CORE: (None, max(total - seconds.total(), 0) / len(images))}
