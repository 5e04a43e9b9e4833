import runpy
from pathlib import Path

import numpy as np
from eye_clips import picture

EXAMPLE = Path(__file__).parents[1] / "examples" / "best_frame.py"


def test_the_best_frame_of_each_eye_is_its_sharp_and_open_one():
    size = {"width": 400, "height": 280, "iris_radius": 85}
    good, blurred, drooping, shut = (
        picture(**size, **k) for k in ({}, {"blur": 4}, {"closure": 0.3}, {"closure": 1})
    )
    pairs = [(blurred, drooping), (good, blurred), (shut, shut), (drooping, good)]
    best = runpy.run_path(str(EXAMPLE))["best_frames"](map(np.hstack, pairs))
    assert {number: capture.frame for number, capture in best.items()} == {0: 1, 1: 3}
