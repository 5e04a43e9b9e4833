"""How likely it is that a pair of outlines are an eye's borders, for the methods that always find some pair.

A small network turns measures of the outlines into the probabilities of four outcomes. It is fitted by
`python -m benchmarks.accuracy.confidence`. The lids are no part of the measures, so an eye of which little
shows can have a high confidence.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from irisfast import kernels
from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.errors import IrisNotFoundError, Reason
from irisfast.models import shipped_model
from irisfast.shapes import Ellipse, Window

LEAST_RADIUS = 8  # of an iris, in pixels
USUAL_FRAME = 640 * 480
CHECK = "outline-check"  # the name of the network's file
# "right" means that each border is within a fifth of the iris's radius of the true one.
OUTCOMES = "right", "wrong", "closed", "no_eye"
# A drawn disc varies less than these shares of its contrast. An eye has lids and a pattern.
FLAT_IRIS, FLAT_SURROUND, FLAT_PICTURE = 0.018, 0.03, 0.012


def measure(
    pixels: Bytes,
    glints: Mask,
    pupil: Ellipse,
    iris: Ellipse,
    levels: kernels.EyeLevels,
    window: Window,
    frame: tuple[int, ...],
) -> dict[str, float]:
    """What speaks for and against the outlines, each at most a few units in size.

    Args:
        pixels: A close-up with its glints filled in.
        glints: Where they were.
        pupil: In the close-up's pixels.
        iris: Likewise.
        levels: Measured around those outlines.
        window: Where the close-up lies in the input.
        frame: The input's height and width.
    """
    found = kernels.weigh_evidence(pixels, pupil, iris)
    contrast, radius, whole = found["contrast"], iris.radius, window.ellipse_to_input(iris)
    left, right = levels.iris_levels.tolist()
    inner, middle, outer = ((a + b) / 2 for a, b in zip(left, right, strict=True))
    beyond_left, beyond_right = levels.outside_levels.tolist()
    rises = beyond_left - left[-1], beyond_right - right[-1]
    sides = found.pop("left_edge"), found.pop("right_edge")
    area = frame[0] * frame[1]
    # Frames larger than usual are mostly finer, not busier, and so count less.
    side = math.sqrt(min(area, math.sqrt(area * USUAL_FRAME)))
    margin = min(whole.x, whole.y, frame[1] - 1 - whole.x, frame[0] - 1 - whole.y)
    (iris_width, iris_height), (pupil_width, pupil_height) = iris.extents, pupil.extents
    return found | {
        "contrast": math.log(contrast),
        "weak_side": min(sides),
        "strong_side": max(sides),
        "pupil_rise": math.tanh((inner - levels.pupil_level) / contrast),
        "inner_rise": math.tanh((middle - inner) / contrast),
        "outer_rise": math.tanh((outer - middle) / contrast),
        "weak_limbus_rise": math.tanh(min(rises) / contrast),
        "strong_limbus_rise": math.tanh(max(rises) / contrast),
        "spread": math.tanh(levels.spread / contrast),
        "oddness": math.tanh(kernels.ring_oddness(pixels, glints, pupil, iris)),
        "glints": math.tanh(np.count_nonzero(glints) / radius**2),
        "size": math.log(min(max(whole.radius / side, 0.02), 0.25)),
        "in_frame": min(max(margin / whole.radius, 0), 1),
        "dilation": min(pupil.radius / radius, 1),
        "apart_across": math.tanh(abs(pupil.x - iris.x) / radius),
        "apart_down": math.tanh((pupil.y - iris.y) / radius),
        "iris_aspect": math.tanh(math.log(iris_width / iris_height)),
        "pupil_aspect": math.tanh(math.log(pupil_width / pupil_height)),
        "iris_flatness": math.tanh(abs(math.log(iris.rx / iris.ry))),
        "pupil_flatness": math.tanh(abs(math.log(pupil.rx / pupil.ry))),
    }


@dataclass(frozen=True)
class Verdict:
    """The probability that both outlines are right, and the likeliest reason if they are not."""

    confidence: float
    reason: Reason
    explanation: str
    measures: dict[str, float]

    def at_least(self, least: float) -> float:
        """The confidence. Raises IrisNotFoundError if it is under `least`."""
        if self.measures["dilation"] >= 1:
            raise IrisNotFoundError("no eye: there is no iris around the dark disc")
        if self.confidence < least:
            raise IrisNotFoundError(f"{self.explanation} (confidence {self.confidence:.2f})", self.reason)
        return self.confidence


def judge(measures: dict[str, float], radius: float) -> Verdict:
    """The verdict on outlines with these measures. `radius` is the iris's, in the input's pixels."""
    if radius < LEAST_RADIUS:
        return Verdict(
            0.0, "no_eye", f"no eye, or its iris is under {2 * LEAST_RADIUS} pixels across", measures
        )
    if measures["pattern"] < FLAT_IRIS and (
        measures["surround"] < FLAT_SURROUND or measures["clutter"] < FLAT_PICTURE
    ):
        return Verdict(0.0, "no_eye", "no eye: the disc is plain, with no lids and no iris pattern", measures)
    right, wrong, closed, no_eye = _chances(measures)
    if right + wrong >= closed + no_eye:
        return Verdict(right, "unsure", "unsure of the eye's borders", measures)
    if closed > no_eye:
        return Verdict(right, "closed", "the eye is closed", measures)
    return Verdict(
        right, "no_eye", "no eye, or a closed one: nothing looks like a pupil in an iris", measures
    )


def _chances(measures: dict[str, float]) -> list[float]:
    """Of each of the OUTCOMES."""
    first, hidden_bias, second, bias = _network()
    scores = np.tanh(np.fromiter(measures.values(), np.float64) @ first + hidden_bias) @ second + bias
    odds = np.exp(scores - scores.max())
    chances: list[float] = (odds / odds.sum()).tolist()
    return chances


@cache
def _network() -> list[Doubles]:
    arrays = shipped_model(CHECK).arrays
    return [arrays[name].astype(np.float64) for name in ("first", "hidden_bias", "second", "bias")]
