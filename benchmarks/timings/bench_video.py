"""Video."""

import os
from collections import deque
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from cheshm.pupil_detectors.PuReST import PuReST

import irisfast
from benchmarks.timings import memory
from benchmarks.timings.inputs import eyes, target
from irisfast.synthetic import Scene, render
from irisfast.video import Video

SURE = 0.66  # the confidence from which PuReST's pupils are compared with ours
FRAMES = 120


def headset_files():
    root = os.environ.get("IRISFAST_EYES")
    return sorted(Path(root).parent.glob("video/headset*.avi")) if root else []


def shaken(images, seed=0):
    """Each image moved by a pixel or so, with a camera's noise."""
    rng = np.random.default_rng(seed)
    moved = (np.roll(image, rng.integers(-1, 2, 2), (0, 1)) for image in images)
    return [np.uint8(np.clip(image + rng.normal(0.5, 2, image.shape), 0, 255)) for image in moved]


@cache
def clips():
    """The name and the frames of the headset clips, or else of a rendered eye that blinks."""
    if files := headset_files():
        return "the headset clips", [[picture.grey for picture in Video(file)] for file in files]
    eye = Scene(width=192, height=192, iris_radius=38, noise=0)
    closing = [render(replace(eye, closure=closure)).image for closure in (0, 0.3, 0.7, 1)]
    blink = closing[:1] * 100 + closing + closing[-1:] * 12 + closing[::-1]
    return "a rendered clip", [shaken(blink * 4)]


def ours(frames):
    return [next((eye.pupil for eye in f.eyes if eye.pupil_diameter), None) for f in irisfast.track(frames)]


def purest(frames):
    tracker = PuReST()
    return [tracker.detect(frame) for frame in frames]


def pupils_agree(mine, theirs):
    gaps = [
        np.hypot(*np.subtract(other["ellipse"][0], (pupil.x, pupil.y))) / pupil.radius
        for pupil, other in zip(mine, theirs, strict=True)
        if pupil and other and other["confidence"] > SURE
    ]
    assert len(gaps) > len(mine) / 2 and np.median(gaps) < 0.2


def test_whole_clips(race, figure):
    """A clip is one call, so that the frames which need the networks count in full."""
    name, items = clips()
    timed = race(
        f"track, from arrays, {name}", ours, items, peer=("PuReST", purest), check=pupils_agree, at_least=2
    )
    figure(f"track, from arrays, {name}: ms a frame", 1e3 * timed.seconds.sum() / sum(map(len, items)))


def test_a_fixating_eye(race, size):
    frames = shaken(eyes(size)[:1] * 12) * (FRAMES // 12)
    race(
        f"track, {FRAMES} frames of one gaze, {size}",
        ours,
        [frames],
        peer=("PuReST", purest),
        at_least=target(size),
    )


@pytest.mark.untracked
def test_from_a_file(race, figure):
    if not (files := headset_files()):
        pytest.skip("there are no videos beside IRISFAST_EYES")
    timed = race("track, from a file, a headset clip", ours, files[:1], in_process=False)
    figure("track, from a file, a headset clip: ms a frame", 1e3 * timed.median / len(timed.results[0]))
    short, whole = (
        memory.peak_megabytes(lambda count=count: deque(islice(irisfast.track(files[0]), count), maxlen=0))
        for count in (300, None)
    )
    if memory.AVAILABLE:
        figure("track, from a file: MB more for the whole clip than for 300 frames", whole - short, at_most=2)
