"""Runs the main job on an installed irisfast, with nothing but its own dependencies."""

import csv
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import irisfast
from irisfast._core import simd
from irisfast.exports import FORMATS
from irisfast.methods import BASELINES, METHODS
from irisfast.synthetic import Scene, render

# The baselines suit one camera only.
GENERAL_METHODS = [method for method in METHODS if method not in BASELINES]


def check_methods(eye):
    for method in GENERAL_METHODS:
        seg = irisfast.segment(eye.image, method)
        error = math.dist((seg.iris.x, seg.iris.y), (eye.truth.iris.x, eye.truth.iris.y))
        error += abs(seg.iris.radius - eye.truth.iris.radius)
        overlap = (seg.mask & eye.truth.mask).sum() / (seg.mask | eye.truth.mask).sum()
        assert error < 0.1 * eye.truth.iris.radius and overlap > 0.85, (
            f"{method}: limbus {error:.1f} px off, IoU {overlap:.2f}"
        )
        assert irisfast.normalize(eye.image, seg)[1].mean() > 0.7
        assert irisfast.quality(eye.image, seg).failures == ()


def check_command_line(eye):
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(eye.image).save(Path(folder, "eye.png"))
        arguments = [
            "segment",
            "eye.png",
            "--out",
            "out",
            "--quality",
            "--report",
            "--export",
            ",".join(FORMATS),
        ]
        subprocess.run([sys.executable, "-m", "irisfast", *arguments], cwd=folder, check=True)
        [row] = csv.DictReader(Path(folder, "out", "results.csv").read_text("utf-8").splitlines())
        assert row["status"] == "ok" and Path(folder, "out", row["mask"]).is_file(), row


if __name__ == "__main__":
    rendered = render(Scene())
    # An emulator cannot start a second interpreter for a foreign processor.
    if "--in-process" not in sys.argv:
        check_command_line(rendered)
    for isa in simd.supported():
        simd.use(isa)
        check_methods(rendered)
    print(f"{Path(irisfast.__file__).parent} works with NumPy {np.__version__} on {simd.supported()}")
