"""Watches a whole segmentation from outside."""

import copy
import inspect
import sys
import time
from collections import Counter

import numpy as np
import pytest

import irisfast
from benchmarks.timings import memory, timing

OUTSIDE_THE_CORE = "Python and NumPy"
STAGE_PASSES = 5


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
    # Watching slows Python down, so its share is what remains of the time without it.
    total = timing.time_call(call, images).sum()
    calls, seconds = Counter(), Counter()

    def timed(name, function):
        def wrapper(*arguments, **options):
            start = time.perf_counter()
            try:
                return function(*arguments, **options)
            finally:
                seconds[name] += time.perf_counter() - start
                calls[name] += 1

        return wrapper

    with pytest.MonkeyPatch.context() as patch:
        for owner, attribute, name in list(_entries_to_the_core()):
            patch.setattr(owner, attribute, timed(name, getattr(owner, attribute)))
        passes = []
        for _ in range(STAGE_PASSES):
            calls.clear()
            seconds.clear()
            timing.one_pass(call, images)
            passes.append(seconds.copy())
    typical = {name: np.median([each[name] for each in passes]) for name in calls}
    stages = {name: (calls[name] / len(images), typical[name] / len(images)) for name in calls}
    return stages | {OUTSIDE_THE_CORE: (None, max(total - sum(typical.values()), 0) / len(images))}


def recorded_calls(name, method, images):
    """The (arguments, options, result) of each call that a method makes to one function of the core."""
    function, calls = getattr(irisfast.kernels, name), []

    def recorder(*arguments, **options):
        # Copies, since the method may go on to change its arrays.
        given = [np.copy(each) if isinstance(each, np.ndarray) else each for each in arguments]
        result = function(*arguments, **options)
        calls.append((given, options, copy.deepcopy(result)))
        return result

    with pytest.MonkeyPatch.context() as patch:
        for owner, attribute, entry in list(_entries_to_the_core()):
            if entry == name:
                patch.setattr(owner, attribute, recorder)
        timing.one_pass(lambda image: segment(method, image), images)
    return calls


def _entries_to_the_core():
    """(owner, attribute, name) wherever the package holds a function or a method of the core."""
    for module in [module for name, module in sys.modules.items() if name.startswith("irisfast.")]:
        for attribute, value in vars(module).items():
            if not str(getattr(value, "__module__", "")).startswith("irisfast._core"):
                continue
            if inspect.isbuiltin(value):
                yield module, attribute, value.__name__
            elif inspect.isclass(value) and value.__module__ == module.__name__:
                for method in vars(value):
                    if method == "__call__":
                        yield value, method, value.__name__
                    elif not method.startswith("_") and inspect.isbuiltin(getattr(value, method)):
                        yield value, method, f"{value.__name__}.{method}"
