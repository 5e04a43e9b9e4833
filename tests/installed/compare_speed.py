"""Fails if any method is over a tenth slower in the first interpreter given than in the second."""

import json
import subprocess
import sys

import numpy as np

ROUNDS = 5
TIMING = """
import json, timeit, irisfast
from irisfast.methods import BASELINES, METHODS
from irisfast.synthetic import render
image = render().image
def best(method):
    return min(timeit.repeat(lambda: irisfast.segment(image, method).mask, number=1, repeat=60))
print(json.dumps({method: best(method) for method in METHODS if method not in BASELINES}))
"""

if __name__ == "__main__":
    # The two take turns, so that both see the same spells of load.
    runs = [
        [json.loads(subprocess.check_output([python, "-I", "-c", TIMING])) for python in sys.argv[1:]]
        for _ in range(ROUNDS)
    ]
    first, second = np.min([[list(times.values()) for times in pair] for pair in runs], axis=0)
    for method, a, b in zip(runs[0][0], first, second, strict=True):
        print(f"{method:9} {1e3 * a:.2f} ms against {1e3 * b:.2f} ms: {a / b:.2f}")
    sys.exit(bool((first > 1.1 * second).any()))
