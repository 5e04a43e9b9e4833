"""The capture gate: measures of a segmented eye, and limits on them. docs/quality.md defines each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from types import MappingProxyType
from typing import ClassVar, TypeAlias

from irisfast._core.codes import encode_iris, usable_share
from irisfast._core.recognition import eye_statistics, pupil_edge
from irisfast.errors import ArgumentError
from irisfast.image import ImageLike, grey_for
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse

SIDE_MARGIN, VERTICAL_MARGIN = 0.6, 0.2  # in iris radii
HALF_SHARP_POWER = 1.0  # scores 50; a typical iris blurred by 1.5 pixels has this much detail left
PUPIL_OFFSET, HALF_WEBER = 20, 0.75  # greys added to a black pupil; the Weber contrast that scores 50
WHITE, FAINT_PUPIL = 250, 20  # a grey, and an iris_pupil_contrast
REFRACTION = 1.4  # seen through the cornea, a turned pupil is flattened up to this many times less

# The logarithm of the evidence that a capture gives against good ones of its eye is the sum of
# `score_terms` with these weights. `python -m benchmarks.accuracy.calibration` prints them.
SCORE_WEIGHTS = (2.985, 0.826, -0.126, -0.189, -0.141, 0.116)
EVIDENCE_SCALE = 12  # scores 63, and is a distance of 0.18
HARMLESS_DEFOCUS, HARMLESS_BLUR, SMALL_RADIUS = 3, 4, 30

Limits: TypeAlias = Mapping[str, tuple[float, float]]
LimitsLike: TypeAlias = Mapping[str, tuple[float | None, float | None]] | str | None

DEFAULT_LIMITS: Limits = MappingProxyType(
    {
        "usable_iris_area": (30, 100),
        "iris_radius": (20, math.inf),
        "defocus": (0, 4),
        "motion_blur": (0, 4.3),
        "burnt_area": (0, 25),
        "score": (20, 100),
    }
)
"""The lowest and highest value of each measure that can spoil a match."""

RECOMMENDED: Limits = MappingProxyType(
    {
        "usable_iris_area": (70, 100),
        "iris_sclera_contrast": (5, 100),
        "iris_pupil_contrast": (30, 100),
        "grey_scale_use": (6, 8),
        "iris_radius": (80, math.inf),
        "dilation": (20, 70),
        "concentricity": (90, 100),
        "margin_adequacy": (80, 100),
        "off_angle": (0, 30),
    }
)
"""The ranges that ISO/IEC 29794-6 recommends, and ours for the angle. Good captures often fail them."""

NAMED_LIMITS: Mapping[str, Limits] = MappingProxyType({"default": DEFAULT_LIMITS, "iso": RECOMMENDED})


@dataclass(frozen=True)
class Quality:
    """How fit a capture is for matching. A measure that cannot be taken is None.

    Attributes:
        failures: The names of the measures that were taken and lie outside their limits. It is
            empty if the capture is fit for matching.
        score: From 0 to 100. It predicts how closely the capture will match a good one of its eye: at
            25 about as often as not. It is 0 where `encode` would refuse.
        usable_iris_area: The % of the ring that is free of lids, lashes and reflections.
        iris_sclera_contrast: From -100 to 100; negative if the iris is the lighter.
        iris_pupil_contrast: From -100 to 100; negative if the pupil is the lighter.
        grey_scale_use: The entropy of the image's greys, in bits.
        iris_radius: In pixels.
        dilation: The pupil's radius, in % of the iris's.
        concentricity: 100 less the distance between the centres, in % of the iris's radius.
        margin_adequacy: The room around the iris, in % of what ISO/IEC 29794-6 asks for.
        sharpness: The power of the fine detail in the iris, from 0 to 100.
        off_angle: The angle between the gaze and the camera, in degrees.
        pupil_circularity: 100 for a circle, and 90 for an ellipse whose axes differ by a tenth.
        defocus: The blur in the sharpest direction: a Gaussian's sigma, in % of the iris's radius.
        motion_blur: The further blur in the most blurred direction, in the same unit.
        burnt_area: The % of the ring between the lids that is white.
    """

    usable_iris_area: float
    iris_sclera_contrast: float | None
    iris_pupil_contrast: float | None
    grey_scale_use: float
    iris_radius: float
    dilation: float
    concentricity: float
    margin_adequacy: float
    sharpness: float | None
    off_angle: float
    pupil_circularity: float | None
    defocus: float | None
    motion_blur: float | None
    burnt_area: float
    score: float

    # Not a field, so that `asdict` gives one row of numbers. `quality` sets it.
    failures: ClassVar[tuple[str, ...]] = ()


MEASURES = tuple(field.name for field in fields(Quality))


def quality(image: ImageLike, seg: Segmentation, limits: LimitsLike = None) -> Quality:
    """Measure how fit a segmented picture is for matching.

    Args:
        image: The picture that `seg` was made from.
        seg: The eye in it.
        limits: What `failures` is judged by, in place of `DEFAULT_LIMITS`: "iso", a mapping from
            measures to their (lowest, highest) values with None for an open end, or text for
            `parse_limits`.

    Returns:
        The measures, the score, and the names of the measures that fail.

    Raises:
        ArgumentError: A limit makes no sense, or `seg` is of an image of another size.
    """
    ranges = checked_limits(limits)
    grey = grey_for(image, seg.shape)
    pupil, iris, radius = seg.pupil, seg.iris, seg.iris.radius
    labels, top, left, _ = seg.region
    pupil_grey, iris_grey, sclera_grey, usable_pixels, burnt, entropy, power = eye_statistics(
        grey, labels, pupil, iris, seg.eyelids, top, left
    )
    least_blur, most_blur, unevenness = pupil_edge(
        grey, labels, pupil, iris, pupil_grey > iris_grey, top, left
    )
    pupil_contrast = _iris_pupil_contrast(pupil_grey, iris_grey)
    if sclera_grey >= WHITE and abs(pupil_contrast or 0) < FAINT_PUPIL:
        burnt = 1.0  # an even disc on white is the pupil, and the iris around it has gone
    ring_area = math.pi * (radius**2 - pupil.radius**2)
    coded = usable_share(encode_iris(grey, labels, pupil, iris, top, left))
    sharpness = _taken(100 * power / (power + HALF_SHARP_POWER))
    defocus, motion_blur = _taken(100 * least_blur), _taken(100 * math.sqrt(most_blur**2 - least_blur**2))
    measures = Quality(
        usable_iris_area=_percent(usable_pixels / ring_area) if ring_area > 0 else 0.0,
        iris_sclera_contrast=_iris_sclera_contrast(pupil_grey, iris_grey, sclera_grey),
        iris_pupil_contrast=pupil_contrast,
        grey_scale_use=entropy,
        iris_radius=radius,
        dilation=100 * pupil.radius / radius,
        concentricity=_percent(1 - math.hypot(pupil.x - iris.x, pupil.y - iris.y) / radius),
        margin_adequacy=_margin_adequacy(iris, *grey.shape),
        sharpness=sharpness,
        off_angle=_off_angle(pupil, iris),
        # An ellipse's radius swings by half the difference of its axes, and a swing's RMS is 1/sqrt(2) of it.
        pupil_circularity=_taken(_percent(1 - math.sqrt(8) * unevenness)),
        defocus=defocus,
        motion_blur=motion_blur,
        burnt_area=100 * burnt,
        score=_score(score_terms(coded, defocus, motion_blur, radius, sharpness)) if coded else 0.0,
    )
    failures = tuple(
        name
        for name, (low, high) in ranges.items()
        if (value := getattr(measures, name)) is not None and not low <= value <= high
    )
    object.__setattr__(measures, "failures", failures)
    return measures


def parse_limits(text: str) -> dict[str, tuple[float, float]]:
    """Read limits as they are written on the command line.

    Args:
        text: Items between commas. Each is the name of a set ("default" or "iso") or
            MEASURE=LOW:HIGH, where either end may be left out. A later item overrides an earlier
            one, as in "default,iris_radius=60:,dilation=20:70".

    Returns:
        The lowest and highest value of each measure that is named.

    Raises:
        ArgumentError: An item is neither of those.
    """
    limits: dict[str, tuple[float, float]] = {}
    for item in map(str.strip, text.split(",")):
        if item in NAMED_LIMITS:
            limits |= NAMED_LIMITS[item]
            continue
        name, _, span = item.partition("=")
        try:
            low, high = (float(end) if end.strip() else None for end in span.split(":"))
        except ValueError:
            choices = ", ".join(NAMED_LIMITS)
            raise ArgumentError(
                f"limits: {item!r} is neither a set ({choices}) nor MEASURE=LOW:HIGH"
            ) from None
        limits |= checked_limits({name.strip(): (low, high)})
    return limits


def checked_limits(limits: LimitsLike) -> Limits:
    """Any form of limits that `quality` takes, as a mapping from measures to (lowest, highest).

    Raises:
        ArgumentError: A measure is unknown, or its range is not two numbers in order.
    """
    if limits is None:
        return DEFAULT_LIMITS
    if isinstance(limits, str):
        return parse_limits(limits)
    if not isinstance(limits, Mapping):
        raise ArgumentError(f"limits must be a mapping or the name of a set, not {type(limits).__name__}")
    return {name: _checked_range(name, span) for name, span in limits.items()}


def score_terms(
    coded: float, defocus: float | None, motion_blur: float | None, radius: float, sharpness: float | None
) -> tuple[float, ...]:
    """What the score is made of. `coded` is the share of the iris code that is usable.

    A measure that is missing counts as a poor one.
    """
    defocus, motion_blur = defocus or HARMLESS_BLUR + 1, motion_blur or 0
    detail = min(max(sharpness or 20, 1), 99)
    return (
        1,
        math.log(coded),
        max(defocus - HARMLESS_DEFOCUS, 0),
        max(math.hypot(defocus, motion_blur) - HARMLESS_BLUR, 0),
        (SMALL_RADIUS / radius) ** 2,
        math.log(detail / (100 - detail)),
    )


def _score(terms: tuple[float, ...]) -> float:
    evidence = math.exp(sum(weight * term for weight, term in zip(SCORE_WEIGHTS, terms, strict=True)))
    return -100 * math.expm1(-((evidence / EVIDENCE_SCALE) ** 2))


def _checked_range(name: str, span: object) -> tuple[float, float]:
    if name not in MEASURES:
        raise ArgumentError(f"limits: there is no measure {name!r}; choose from {', '.join(MEASURES)}")
    if isinstance(span, tuple | list) and len(span) == 2:
        low, high = -math.inf if span[0] is None else span[0], math.inf if span[1] is None else span[1]
        if all(isinstance(end, Real) for end in (low, high)) and low <= high:
            return float(low), float(high)
    raise ArgumentError(f"limits: {name} needs a lowest and a highest value, in that order, not {span!r}")


def _percent(share: float, lowest: float = 0.0) -> float:
    return 100 * min(max(share, lowest), 1.0)


def _taken(value: float) -> float | None:
    return None if math.isnan(value) else value


def _iris_sclera_contrast(pupil: float, iris: float, sclera: float) -> float | None:
    # The pupil stands for black, which a bright pupil cannot. NaN fails the test too.
    above_black = sclera + iris - 2 * pupil
    return _percent((sclera - iris) / above_black, lowest=-1) if above_black > 0 else None


def _iris_pupil_contrast(pupil: float, iris: float) -> float | None:
    weber = (iris - pupil) / (PUPIL_OFFSET + pupil)
    return _taken(100 * weber / (HALF_WEBER + abs(weber)))


def _margin_adequacy(iris: Ellipse, height: int, width: int) -> float:
    half_width, half_height = iris.extents
    # The frame's edge lies half a pixel beyond the centres of its outer pixels.
    side = min(iris.x, width - 1 - iris.x) + 0.5 - half_width
    vertical = min(iris.y, height - 1 - iris.y) + 0.5 - half_height
    return _percent(min(side / SIDE_MARGIN, vertical / VERTICAL_MARGIN) / iris.radius)


def _off_angle(pupil: Ellipse, iris: Ellipse) -> float:
    """Turning the eye flattens both outlines. A limbus alone may be oval in a frontal eye."""
    of_iris = math.log(iris.rx / iris.ry)
    of_pupil = math.log(pupil.rx / pupil.ry) * math.cos(2 * (pupil.angle - iris.angle))
    shared = min(abs(of_iris), REFRACTION * abs(of_pupil)) if of_iris * of_pupil > 0 else 0.0
    return math.degrees(math.acos(math.exp(-shared)))
