"""The iris unwrapped into the rectangle that matchers encode."""

from irisfast._core.recognition import rubber_sheet
from irisfast.arrays import Bytes, Mask
from irisfast.image import ImageLike, grey_for
from irisfast.results import Segmentation


def normalize(image: ImageLike, seg: Segmentation, shape: tuple[int, int] = (64, 512)) -> tuple[Bytes, Mask]:
    """Unwrap the iris into Daugman's rubber sheet.

    Args:
        image: The picture that `seg` was made from.
        seg: The eye in it.
        shape: The sheet's rows and columns, each from 1 to 8192. Row 0 is at the pupil, and the
            columns run from 3 o'clock, clockwise on screen.

    Returns:
        The sheet as `uint8`, and a `bool` array that is true where it shows usable iris. Lids,
        lashes, reflections and whatever lies outside the frame are false.

    Raises:
        ArgumentError: `shape` is out of range, or `seg` is of an image of another size.
    """
    return rubber_sheet(grey_for(image, seg.shape), seg.labels, seg.pupil, seg.iris, shape)
