"""Fails if any method is over a tenth slower in the first interpreter given than in the second."""

import os
import subprocess
import sys

import numpy as np

from irisfast.methods import BASELINES, METHODS

ROUNDS = 60
TIMING = """
import sys, timeit, irisfast
from irisfast.synthetic import render
image = render().image
for line in sys.stdin:
    times = timeit.repeat(lambda: irisfast.segment(image, line.strip()).mask, number=1, repeat=3)
    print(min(times), flush=True)
"""


def seconds(timer, method):
    print(method, file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


if __name__ == "__main__":
    # The two take short turns on one core, so that both see the same spells of load.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    timers = [subprocess.Popen([python, "-I", "-c", TIMING], **pipes) for python in sys.argv[1:]]
    ratios = []
    for method in [name for name in METHODS if name not in BASELINES]:
        first, second = np.transpose([[seconds(timer, method) for timer in timers] for _ in range(ROUNDS)])
        ratios.append(np.median(first / second))
        ours, theirs = 1e3 * np.median([first, second], axis=1)
        print(f"{method:9} {ours:.2f} ms against {theirs:.2f} ms: {ratios[-1]:.2f}")
    for timer in timers:
        timer.communicate()
    sys.exit(bool(max(ratios) > 1.1))
