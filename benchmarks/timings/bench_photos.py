"""Whole photos."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irisfast
from benchmarks.timings import inputs
from benchmarks.timings.segmenting import segment
from irisfast.datasets import read_samples
from irisfast.synthetic import Scene, render

FACES = "../photos/studio"  # from the folder of real eyes
COUNT = 12


def rendered_photo(width, height, seed):
    """Two eyes, each spanning an eightieth of the width, on plain skin."""
    radius = width // 160
    eye = render(
        Scene(width=10 * radius, height=8 * radius, iris_radius=radius, colour=True, seed=seed)
    ).image
    margins = (height // 3, height - height // 3 - 8 * radius), (width // 3, width - width // 3 - 20 * radius)
    return np.pad(np.hstack([eye, eye[:, ::-1]]), (*margins, (0, 0)), "edge")


def two_eyes_in_each(results):
    assert np.mean([len(eyes) == 2 for eyes in results]) >= 0.9


def test_faces(race, figure, tmp_path):
    """MEDIAPIPE_PYTHON names an interpreter that has the peer."""
    if folder := inputs.real_set(FACES):
        paths = sorted({sample.image for sample in read_samples(folder, split="val")})
        photos = [np.asarray(Image.open(path).convert("RGB")) for path in paths]
    else:
        photos = [rendered_photo(1600, 1200, seed) for seed in range(COUNT)]
    timed = race("segment_all, a face of 2 megapixels", irisfast.segment_all, photos)
    two_eyes_in_each(timed.results)
    if folder and (python := os.environ.get("MEDIAPIPE_PYTHON")):
        np.savez(tmp_path / "photos.npz", *photos)
        command = [python, "-I", Path(__file__).with_name("face_mesh.py"), tmp_path / "photos.npz"]
        theirs = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        label = "segment_all, a face: times faster than MediaPipe's face mesh"
        figure(label, np.median(theirs / timed.seconds), at_least=2)


@pytest.mark.untracked
@pytest.mark.parametrize("shape", [(4000, 3000), (10000, 8000)], ids=["12", "80"])
def test_large_photos(race, shape):
    photos = [rendered_photo(*shape, 0)]
    timed = race(f"segment_all, {shape[0] * shape[1] // 10**6} megapixels", irisfast.segment_all, photos)
    two_eyes_in_each(timed.results)


def test_empty_frames(race, figure):
    rng = np.random.default_rng(0)
    frames = [rng.normal(120, spread, (480, 640)).clip(0, 255).astype(np.uint8) for spread in (0, 3, 30)]
    frames += [
        np.asarray(Image.fromarray(frames[-1][:side, :side]).resize((640, 480))) for side in (8, 30, 90)
    ]
    timed = race("segment, 640x480 with no eye", partial(segment, "neural"), frames)
    assert not any(timed.results)
    figure("segment, 640x480 with no eye: the slowest frame, ms", 1e3 * timed.seconds.max(), at_most=2)
