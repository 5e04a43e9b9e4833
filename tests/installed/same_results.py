"""`record FILE` saves every method's results on the example eyes; `compare FILE` checks another build's."""

import sys
from pathlib import Path

import numpy as np

import irisfast
from irisfast.methods import BASELINES, METHODS

EYES = sorted((Path(__file__).parents[2] / "examples" / "eyes").glob("*.png"))
# The baselines suit one camera only.
GENERAL_METHODS = [method for method in METHODS if method not in BASELINES]
# Builds round differently, which can tip a boundary point or a pixel of the mask.
MOST_PIXELS, LEAST_OVERLAP = 0.5, 0.99


def results(method):
    found = [irisfast.segment(eye, method) for eye in EYES]
    outlines = [[(e.x, e.y, *e.extents) for e in (seg.pupil, seg.iris)] for seg in found]
    return np.array(outlines), np.array([seg.mask for seg in found])


def record(file):
    arrays = {}
    for method in GENERAL_METHODS:
        arrays[f"{method}_outlines"], arrays[f"{method}_masks"] = results(method)
    np.savez(file, **arrays)


def compare(file):
    recorded = np.load(file)
    for method in GENERAL_METHODS:
        outlines, masks = results(method)
        distance = np.abs(outlines - recorded[f"{method}_outlines"]).max()
        expected = recorded[f"{method}_masks"]
        overlap = (masks & expected).sum() / (masks | expected).sum()
        print(f"{method:9} outlines within {distance:.3f} px, masks overlap {overlap:.2%}")
        assert distance <= MOST_PIXELS and overlap >= LEAST_OVERLAP


if __name__ == "__main__":
    {"record": record, "compare": compare}[sys.argv[1]](sys.argv[2])
