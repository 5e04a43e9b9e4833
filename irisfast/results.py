"""What `segment` returns."""

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any

from irisfast._core.labels import EYELASH, IRIS
from irisfast.arrays import Bytes, Mask
from irisfast.shapes import Ellipse, Eyelids, Lid

if TYPE_CHECKING:
    from PIL import Image

    from irisfast.image import ImageLike


@dataclass(frozen=True, eq=False)
class Segmentation:
    """One eye. The ellipses are whole boundaries, hidden parts included.

    `labels` has the image's height and width: 0 background, 1 iris, 2 pupil, 3 eyelash, 4 specular.
    Eyelashes and reflections are marked where they cover iris between the lids.
    """

    pupil: Ellipse
    iris: Ellipse
    eyelids: Eyelids
    labels: Bytes = field(repr=False)
    confidence: float

    def __post_init__(self) -> None:
        self.labels.setflags(write=False)

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of the image."""
        return len(self.labels), self.labels.shape[1]

    @cached_property
    def mask(self) -> Mask:
        """Usable iris."""
        return _read_only(self.labels == IRIS)

    @cached_property
    def visible(self) -> Mask:
        """Iris between the lids, with lashes and glints left in and the pupil left out."""
        visible = self.labels >= EYELASH
        visible |= self.mask
        return _read_only(visible)

    def to_dict(self) -> dict[str, Any]:
        """The geometry as plain numbers, ready for `json.dumps`. The masks are left out.

        Returns:
            `width` and `height` of the image, `confidence`, the ellipses `pupil` and `iris`, and
            `eyelids` with `upper` and `lower`. Each shape is a dict of its fields.
        """

        def plain(shape: Ellipse | Lid) -> dict[str, float]:
            return {name: float(value) for name, value in asdict(shape).items()}

        return {
            "width": self.shape[1],
            "height": self.shape[0],
            "confidence": float(self.confidence),
            "pupil": plain(self.pupil),
            "iris": plain(self.iris),
            "eyelids": {"upper": plain(self.eyelids.upper), "lower": plain(self.eyelids.lower)},
        }

    def overlay(self, image: "ImageLike") -> "Image.Image":
        """`image`, which this result was made from, with the labels and boundaries drawn on it."""
        from irisfast.overlay import draw_overlay

        return draw_overlay(image, self)

    def _repr_png_(self) -> bytes:
        from irisfast.overlay import draw_alone

        draw_alone(self).save(file := BytesIO(), "PNG")
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves out the derived masks, and makes the copy read-only again.
        return type(self), tuple(getattr(self, each.name) for each in fields(self))


def _read_only(mask: Mask) -> Mask:
    mask.setflags(write=False)
    return mask
