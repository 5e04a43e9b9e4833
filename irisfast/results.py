"""What `segment` returns."""

from dataclasses import asdict, dataclass
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from irisfast._core.geometry import iris_mask
from irisfast.arrays import Bytes, Mask
from irisfast.shapes import Ellipse, Eyelids, Lid

if TYPE_CHECKING:
    from PIL import Image

    from irisfast.image import ImageLike


class Region(NamedTuple):
    """The labels of a box round one eye. All of the image outside the box is background.

    Attributes:
        labels: As `Segmentation.labels`, for the box alone.
        top: The image's row at which the box starts.
        left: The image's column at which the box starts.
        shape: The height and width of the image.
    """

    labels: Bytes
    top: int
    left: int
    shape: tuple[int, int]


def _full_size(region: Region) -> Bytes:
    """The labels of the whole image, read-only."""
    part, top, left, shape = region
    if part.shape == shape:
        return part
    whole = np.zeros(shape, part.dtype)
    whole[top : top + len(part), left : left + part.shape[1]] = part
    whole.setflags(write=False)
    return whole


def _mask(region: Region, with_cover: bool) -> Mask:
    labels, top, left, shape = region
    mask = iris_mask(np.asarray(labels, np.uint8), top, left, shape, with_cover)
    mask.setflags(write=False)
    return mask


class _Labels:
    """A field that is given full-size labels or a Region, and gives full-size labels when they are read."""

    def __get__(self, seg: "Segmentation", _owner: type) -> Bytes:
        if seg is None:
            raise AttributeError("labels")  # tells the dataclass that the field has no default
        if "labels" not in vars(seg):
            vars(seg)["labels"] = _full_size(seg.region)
        labels: Bytes = vars(seg)["labels"]
        return labels

    def __set__(self, seg: "Segmentation", value: Bytes | Region) -> None:
        region = value if isinstance(value, Region) else Region(value, 0, 0, (len(value), value.shape[1]))
        region.labels.setflags(write=False)
        vars(seg)["_region"] = region


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """One eye. It is immutable, can be pickled, and keeps no copy of the picture.

    Lengths are in pixels of the upright image. The full-size arrays are made when they are first read.

    Attributes:
        pupil: The whole boundary of the pupil, hidden parts included.
        iris: The whole limbus, hidden parts included.
        eyelids: The margins of both lids.
        labels: `uint8` of the image's shape: 0 background, 1 iris, 2 pupil, 3 eyelash, 4 reflection.
            Lashes and reflections are marked where they cover iris between the lids. Burnt-out iris
            counts as a reflection.
        confidence: The probability that both borders are right, each within a fifth of the iris radius.
    """

    pupil: Ellipse
    iris: Ellipse
    eyelids: Eyelids
    labels: _Labels = _Labels()
    confidence: float  # type: ignore[misc]

    @property
    def region(self) -> Region:
        """The labels round the eye alone, which cost little however large the image is."""
        region: Region = vars(self)["_region"]
        return region

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of the image."""
        return self.region.shape

    @cached_property
    def mask(self) -> Mask:
        """Usable iris, which is `labels == 1`."""
        return _mask(self.region, with_cover=False)

    @cached_property
    def visible(self) -> Mask:
        """Iris between the lids, with lashes and reflections left in and the pupil left out."""
        return _mask(self.region, with_cover=True)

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
        """Draw the result on its picture.

        Args:
            image: The picture that this result was made from.

        Returns:
            The picture with usable iris in green, the pupil in blue, lashes in red, reflections in
            yellow, and the boundaries as lines.

        Raises:
            ArgumentError: The picture has another size.
        """
        from irisfast.overlay import draw_overlay

        return draw_overlay(image, self)

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in ("pupil", "iris", "eyelids", "confidence"))
        return f"Segmentation({', '.join(shown)})"

    def _repr_png_(self) -> bytes:
        from irisfast.overlay import draw_alone

        draw_alone(self).save(file := BytesIO(), "PNG")
        return file.getvalue()

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves out the full-size arrays, and makes the copy read-only again.
        return type(self), (self.pupil, self.iris, self.eyelids, self.region, self.confidence)
