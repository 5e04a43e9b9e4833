"""Comparing two irises, and deciding whether they are one."""

import math
from bisect import bisect
from dataclasses import dataclass
from numbers import Real
from typing import TypeAlias

from irisfast._core.codes import COLUMNS, compare_codes
from irisfast.errors import ArgumentError
from irisfast.image import ImageLike
from irisfast.measures import EVIDENCE_SCALE
from irisfast.recognition.codes import MAGIC, Template, encode

TemplateLike: TypeAlias = Template | bytes | ImageLike

ONE_IN_A_MILLION = 1e-6

# The evidence that strangers reach at each rate. `python -m benchmarks.accuracy.calibration` prints it.
CALIBRATED_RATES = (1, 0.99, 0.9, 0.5, 0.1, 1e-2, 1e-3, 1e-4)
CALIBRATED_EVIDENCE = (0.0, 1.43, 1.87, 2.55, 3.36, 4.13, 4.76, 5.27)
# Past the table, these are added for the next two decades and for each one after. A normal tail would need
# about 0.9 and 0.4, so the rates err towards refusing.
_TO_A_MILLION, _PER_DECADE = 1.5, 0.55

_EVIDENCE = (
    *CALIBRATED_EVIDENCE,
    *(CALIBRATED_EVIDENCE[-1] + _TO_A_MILLION + more for more in (0, _PER_DECADE)),
)
_DECADES = (*(-math.log10(rate) for rate in CALIBRATED_RATES), 6, 7)


@dataclass(frozen=True, slots=True)
class Match:
    """How alike two irises are. It is true in an `if` only where `same` is.

    Attributes:
        distance: From 0 to 0.5; lower is closer. Strangers are near 0.48. It allows for how little
            of the two irises could be compared, so it is not a plain share of differing bits.
        rotation: The degrees by which the second iris is turned clockwise from the first.
        false_match_rate: The share of pairs of strangers that come this close. Below 1e-4 it is
            extrapolated.
        same: Whether the two are taken to be one eye.
    """

    distance: float
    rotation: float
    false_match_rate: float
    same: bool

    def __bool__(self) -> bool:
        return self.same


def compare(a: TemplateLike, b: TemplateLike, *, false_match_rate: float = ONE_IN_A_MILLION) -> Match:
    """Decide whether two irises are the same eye. They may be turned by up to 29 degrees.

    Args:
        a: A template, its bytes, or a picture as for `segment`.
        b: Another.
        false_match_rate: The share of pairs of strangers that may be called the same.

    Returns:
        The distance, the rotation, how often strangers come this close, and the decision.

    Raises:
        IrisNotFoundError: A picture shows no eye, or too little iris.
        ImageError: An input is neither a template nor a picture that can be read.
        TemplateError: The bytes of a template are damaged, or of another encoder.
        ArgumentError: `false_match_rate` is not between 0 and 1.
    """
    if false_match_rate is not ONE_IN_A_MILLION:
        check_rate(false_match_rate)
    evidence, shift = compare_codes(as_template(a)._code, as_template(b)._code)
    return Match(*judged(evidence, shift, false_match_rate))


def as_template(iris: TemplateLike) -> Template:
    """A template as it is, read from its bytes, or made from a picture."""
    if isinstance(iris, Template):
        return iris
    if isinstance(iris, bytes | bytearray | memoryview) and bytes(iris[: len(MAGIC)]) == MAGIC:
        return Template(iris)
    return encode(iris)


def judged(evidence: float, shift: int, allowed_rate: float) -> tuple[float, float, float, bool]:
    """The fields of a match, from what the core found."""
    rate = 10 ** -_interpolate(evidence, _EVIDENCE, _DECADES)
    distance = 0.5 * math.exp(-((evidence / EVIDENCE_SCALE) ** 2))
    return distance, shift * 360 / COLUMNS, rate, rate <= allowed_rate


def evidence_needed(rate: float) -> float:
    """The evidence that strangers reach at this rate."""
    return _interpolate(-math.log10(rate), _DECADES, _EVIDENCE)


def check_rate(rate: float) -> None:
    """Raises ArgumentError unless `rate` can be a false match rate."""
    if not (isinstance(rate, Real) and 0 < rate < 1):
        raise ArgumentError(f"false_match_rate must be a number between 0 and 1, such as 1e-6, not {rate!r}")


def _interpolate(x: float, xs: tuple[float, ...], ys: tuple[float, ...]) -> float:
    """Past the last point, the last line runs on."""
    i = bisect(xs, x, 1, len(xs) - 1)
    return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1])
