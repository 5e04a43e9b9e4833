"""Quality measures of a segmented eye, after ISO/IEC 29794-6. docs/quality.md defines them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from irisfast._core.recognition import eye_statistics
from irisfast.image import ImageLike, grey_for
from irisfast.results import Segmentation
from irisfast.shapes import Ellipse

SIDE_MARGIN, VERTICAL_MARGIN = 0.6, 0.2  # in iris radii
HALF_SHARP_POWER = 1.0  # scores 50; a typical iris blurred by 1.5 pixels has this much detail left
PUPIL_OFFSET, HALF_WEBER = 20, 0.75  # greys added to a black pupil; the Weber contrast that scores 50

RECOMMENDED: Mapping[str, tuple[float, float]] = MappingProxyType(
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
"""The lowest and highest recommended value of each measure. Sharpness has none."""


@dataclass(frozen=True)
class Quality:
    """On a scale of 0 to 100 unless stated. A measure that cannot be taken is None."""

    usable_iris_area: float
    iris_sclera_contrast: float | None
    iris_pupil_contrast: float | None
    grey_scale_use: float
    """Bits."""
    iris_radius: float
    """Pixels."""
    dilation: float
    concentricity: float
    margin_adequacy: float
    sharpness: float | None
    off_angle: float
    """Degrees."""

    @property
    def failures(self) -> tuple[str, ...]:
        """The names of the measures that were taken and lie outside their recommended range."""
        return tuple(
            name
            for name, (low, high) in RECOMMENDED.items()
            if (value := getattr(self, name)) is not None and not low <= value <= high
        )


def quality(image: ImageLike, seg: Segmentation) -> Quality:
    """Measure how fit a segmented picture is for recognition."""
    grey = grey_for(image, seg.shape)
    pupil, iris = seg.pupil, seg.iris
    pupil_grey, iris_grey, sclera_grey, usable_pixels, entropy, power = eye_statistics(
        grey, seg.labels, pupil, iris, seg.eyelids
    )
    radius = iris.radius
    ring_area = math.pi * (radius**2 - pupil.radius**2)
    return Quality(
        usable_iris_area=_percent(usable_pixels / ring_area) if ring_area > 0 else 0.0,
        iris_sclera_contrast=_iris_sclera_contrast(pupil_grey, iris_grey, sclera_grey),
        iris_pupil_contrast=_iris_pupil_contrast(pupil_grey, iris_grey),
        grey_scale_use=entropy,
        iris_radius=radius,
        dilation=100 * pupil.radius / radius,
        concentricity=_percent(1 - math.hypot(pupil.x - iris.x, pupil.y - iris.y) / radius),
        margin_adequacy=_margin_adequacy(iris, *grey.shape),
        sharpness=None if math.isnan(power) else _percent(power / (power + HALF_SHARP_POWER)),
        off_angle=math.degrees(math.acos(min(iris.rx, iris.ry) / max(iris.rx, iris.ry))),
    )


def _percent(share: float) -> float:
    return 100 * min(max(share, 0.0), 1.0)


def _iris_sclera_contrast(pupil: float, iris: float, sclera: float) -> float | None:
    # The pupil stands for black, which a bright pupil cannot. NaN fails the test too.
    above_black = sclera + iris - 2 * pupil
    return _percent(abs(sclera - iris) / above_black) if above_black > 0 else None


def _iris_pupil_contrast(pupil: float, iris: float) -> float | None:
    weber = abs(iris - pupil) / (PUPIL_OFFSET + pupil)
    return None if math.isnan(weber) else _percent(weber / (HALF_WEBER + weber))


def _margin_adequacy(iris: Ellipse, height: int, width: int) -> float:
    half_width, half_height = iris.extents
    # The frame's edge lies half a pixel beyond the centres of its outer pixels.
    side = min(iris.x, width - 1 - iris.x) + 0.5 - half_width
    vertical = min(iris.y, height - 1 - iris.y) + 0.5 - half_height
    return _percent(min(side / SIDE_MARGIN, vertical / VERTICAL_MARGIN) / iris.radius)
