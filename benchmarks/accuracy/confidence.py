"""How well the classical methods' confidence is calibrated. With --fit, fits its network on `train`.

python -m benchmarks.accuracy.confidence "$IRISFAST_EYES" [--fit]

The pictures are real eyes, altered copies of them, rendered eyes, and pictures with no open eye. Where a
set marks no borders, they are model-labelled: the default method's result on the unaltered image.
"""

import argparse
import itertools
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from sklearn.neural_network import MLPClassifier

import irisfast
from benchmarks.accuracy import degrade
from benchmarks.accuracy.pages import rewrite_tables
from benchmarks.accuracy.refusal import closed_eye, pictures_without_eyes
from irisfast import kernels
from irisfast.datasets import read_samples
from irisfast.image import as_grey
from irisfast.methods import BASELINES
from irisfast.shapes import Ellipse
from irisfast.stages import verify
from irisfast.stages.closeup import finish
from irisfast.synthetic import Scene, random_scene, render

CLASSICAL = "graphcut", "svdd", "daugman", "wildes"
RIGHT_WITHIN = 0.2  # of the iris's radius
BINS = 0, 0.1, 0.5, 0.9, 1.01
FAULTS = degrade.blurred, degrade.with_reflections, degrade.overexposed, degrade.noisy, degrade.with_dark_iris
HIDDEN_UNITS, WEIGHT_DECAY = 32, 0.2


def with_other_pupil(image, eye, rng):
    """A wider pupil, or a brighter one."""
    rows, columns = np.ogrid[: image.shape[0], : image.shape[1]]
    level = np.percentile(image[eye.pupil.level(columns, rows) < 1], 25)
    if rng.random() < 0.6:
        share = rng.uniform(0.6, 0.88)
        eye = replace(eye, pupil=replace(eye.iris, rx=share * eye.iris.rx, ry=share * eye.iris.ry))
    else:
        level = rng.uniform(level, 250)
    return np.where(eye.pupil.level(columns, rows) < 1, np.uint8(level), image), eye


def seen_otherwise(image, eye, rng):
    """Turned, squeezed, scaled and framed anew. The frame may cut the iris."""

    def turn(angle):
        return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])

    radius, axis = min(rng.uniform(16, 90), eye.iris.radius), rng.uniform(0, np.pi)
    roll = rng.normal(0, 0.2) if rng.random() < 0.85 else rng.uniform(0, 2 * np.pi)
    matrix = radius / eye.iris.radius * turn(roll + axis) @ np.diag([rng.uniform(0.7, 1), 1]) @ turn(-axis)
    size = (radius * rng.uniform(1.8, 6) * rng.uniform(1, (1.4, 1))).astype(int) + 8
    shift = size * rng.normal(0.5, 0.15, 2).clip(0.02, 0.98) - matrix @ (eye.iris.x, eye.iris.y)
    inverse, margin = np.linalg.inv(matrix), max(image.shape)
    back = np.c_[inverse, margin + 0.5 - inverse @ (shift + 0.5)].ravel().tolist()
    padded = Image.fromarray(np.pad(image, margin, "edge"))
    moved = padded.transform(size.tolist(), Image.Transform.AFFINE, back, Image.Resampling.BILINEAR)
    pupil, iris = (
        kernels.fit_ellipse(e.points(np.arange(6.0)) @ matrix.T + shift) for e in (eye.pupil, eye.iris)
    )
    return np.asarray(moved), replace(eye, pupil=pupil, iris=iris)


def altered(image, eye, rng):
    if eye.upper_lid and rng.random() < 0.5:
        image = degrade.occluded(image, eye, rng)
    if rng.random() < 0.15:
        image, eye = with_other_pupil(image, eye, rng)
    if rng.random() < 0.6:
        image, eye = seen_otherwise(image, eye, rng)
    for fault in FAULTS:
        if rng.random() < 0.22:
            image = fault(image, eye, rng)
    return image, eye


def turned_scene(rng):
    """A clear infrared eye that looks far aside. Without these, a flat outline would pass for an error."""
    ranges = {
        "iris_radius": (40, 60),
        "gaze": (0.4, 0.85),
        "gaze_direction": (0, 2 * np.pi),
        "roll": (-0.3, 0.3),
        "dilation": (0.2, 0.5),
        "iris_level": (45, 110),
        "skin_level": (70, 180),
        "sclera_level": (120, 240),
        "upper_lid": (0.25, 0.95),
        "lower_lid": (0.55, 1),
        "iris_texture": (0.1, 0.6),
        "limbus_softness": (0.04, 0.2),
        "uneven_light": (0, 0.6),
    }
    drawn = {name: rng.uniform(*span) for name, span in ranges.items()}
    return Scene(width=256, height=192, seed=int(rng.integers(2**31)), **drawn)


def pictures(data, split, each):
    """Yields (kind, picture, truth). The truth has a pupil and an iris, or is "closed" or "no_eye"."""
    rng = np.random.default_rng(split == "train")
    for _, members in itertools.groupby(read_samples(data, split=split), lambda sample: sample.set_name):
        members = list(members)
        for index in rng.permutation(len(members))[:each]:
            eye, image = members[index], as_grey(members[index].image)
            with suppress(irisfast.IrisNotFoundError):
                if eye.iris is None:
                    found = irisfast.segment(image)
                    eye = replace(eye, pupil=eye.pupil or found.pupil, iris=found.iris)
                yield "Real", image, eye
                yield "Altered", *altered(image, eye, rng)
    for _ in range(2 * each):
        if (drawn := render(random_scene(rng, width=256, height=192, closure=0))).truth:
            yield "Rendered", as_grey(drawn.image), drawn.truth
    for _ in range(each):
        if (drawn := render(turned_scene(rng))).truth:
            yield "Turned", drawn.image, drawn.truth
    for _ in range(each // 2):
        yield "Closed", as_grey(closed_eye(rng, None)), "closed"
    for kind, image in pictures_without_eyes(data, each // 2, split, seed=int(rng.integers(1000))):
        yield (
            ("Closed", as_grey(image), "closed") if kind == "closed" else ("No eye", as_grey(image), "no_eye")
        )


def outcome(found, truth):
    if isinstance(truth, str):
        return truth
    error = max(found.pupil.distance(truth.pupil), found.iris.distance(truth.iris))
    return "right" if error <= RIGHT_WITHIN * truth.iris.radius else "wrong"


def displaced(ellipse, radius, rng):
    x, y, grown = rng.normal(0, 0.13 * radius, 3)
    return Ellipse(
        ellipse.x + x, ellipse.y + y, *np.maximum((ellipse.rx + grown, ellipse.ry + grown), 2), ellipse.angle
    )


def answers(data, split, each):
    """Yields (kind, method, measures, confidence, outcome), with nothing refused for its confidence.

    The method "displaced" stands for outlines from a user's own method.
    """
    rng, verdicts = np.random.default_rng(0), []

    def accept(verdict, _least):
        verdicts.append(verdict)
        return verdict.confidence

    for number, (kind, image, truth) in enumerate(pictures(data, split, each)):
        extra = (*BASELINES, "displaced") if number % 5 == 0 else ()
        for name in CLASSICAL + extra:
            with mock.patch.object(verify.Verdict, "at_least", accept), suppress(irisfast.IrisNotFoundError):
                if name != "displaced":
                    found = irisfast.segment(image, name)
                elif isinstance(truth, str):
                    continue
                else:
                    found = finish(
                        image, *(displaced(e, truth.iris.radius, rng) for e in (truth.pupil, truth.iris))
                    )
                yield kind, name, verdicts.pop().measures, found.confidence, outcome(found, truth)


def fit(found):
    rows = np.array([list(measures.values()) for _, _, measures, _, _ in found])
    mean, spread = rows.mean(0), rows.std(0)
    network = MLPClassifier(
        (HIDDEN_UNITS,),
        "tanh",
        alpha=WEIGHT_DECAY,
        batch_size=400,
        learning_rate_init=0.004,
        max_iter=500,
        random_state=0,
    )
    network.fit((rows - mean) / spread, [verify.OUTCOMES.index(each[-1]) for each in found])
    (first, second), (hidden_bias, bias) = network.coefs_, network.intercepts_
    first = first / spread[:, None]
    arrays = {"first": first, "hidden_bias": hidden_bias - mean @ first, "second": second, "bias": bias}
    model = irisfast.Model(verify.CHECK, {name: np.float32(array) for name, array in arrays.items()})
    model.save(Path(irisfast.models.__file__).with_name(f"{verify.CHECK}.npz"))


def reliability(found):
    """For each method: the % right, and the count, in each range of confidence."""
    cells = defaultdict(list)
    for _, name, _, confidence, result in found:
        cells[name, np.digitize(confidence, BINS) - 1].append(result == "right")
    table = [["Confidence", *(f"{low:g} to {min(high, 1):g}" for low, high in itertools.pairwise(BINS))]]
    for row in (*CLASSICAL, *BASELINES):
        counted = (cells[row, column] for column in range(len(BINS) - 1))
        table.append([f"`{row}`", *(f"{100 * np.mean(c):.1f} ({len(c)})" if c else "" for c in counted)])
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true", help="rewrite the network that comes with irisfast")
    options = parser.parse_args()
    if options.fit:
        fit(list(answers(options.data, "train", 400)))
    else:
        rewrite_tables("graphcut.md", reliability=reliability(answers(options.data, "val", 100)))


if __name__ == "__main__":
    main()
