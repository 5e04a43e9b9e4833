"""Resident memory over 100,000 calls of the methods, and as many of the kernels. Fails if it grows.

PYTHONPATH=tests python benchmarks/timings/leaks.py
"""

import contextlib
import gc
import itertools
import random
import sys

import numpy as np
import psutil
from fuzzing.arguments import KERNELS, Arguments
from fuzzing.choices import Choices

import irisfast
from irisfast.methods import BASELINES, METHODS
from irisfast.synthetic import Scene, render

CALLS, WARM_UP = 100_000, 5_000
# Above the allocator's own drift, and below a leak of the smallest object in each call.
MOST_GROWTH_MB = 2


def segment_and_measure(image, method):
    seg = irisfast.segment(image, method)
    return seg.visible, irisfast.normalize(image, seg), irisfast.quality(image, seg)


def method_calls():
    eyes = [render(Scene(width=w, height=h, iris_radius=h / 4)).image for w, h in ((200, 150), (321, 243))]
    images = [*eyes, np.zeros((64, 64), np.uint8), np.zeros((2, 2), np.uint8)]  # the last two are refused
    return [
        (segment_and_measure, {"image": image, "method": name})
        for image in images
        for name in METHODS
        if name not in BASELINES
    ]


def kernel_calls():
    rng = random.Random(0)
    drawn = ((name, Arguments(name, Choices(rng.randbytes(160))).draw()) for name in KERNELS * 20)
    return [(getattr(irisfast.kernels, name), arguments) for name, arguments in drawn]


def megabytes_after(calls, count):
    for function, arguments in itertools.islice(itertools.cycle(calls), count):
        with contextlib.suppress(irisfast.IrisfastError, TypeError), np.errstate(over="ignore"):
            function(**arguments)
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def main():
    for name, calls in (("methods", method_calls()), ("kernels", kernel_calls())):
        before, after = megabytes_after(calls, WARM_UP), megabytes_after(calls, CALLS)
        print(f"{name}: {before:.1f} MB before {CALLS:,} calls, {after:.1f} MB after", flush=True)
        if after - before > MOST_GROWTH_MB:
            sys.exit(f"memory grows over calls of the {name}")


if __name__ == "__main__":
    main()
