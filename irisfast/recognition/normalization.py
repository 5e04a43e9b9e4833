"""The iris unwrapped into the rectangle that matchers encode."""

from irisfast._core.recognition import rubber_sheet
from irisfast.arrays import Bytes, Mask
from irisfast.image import ImageLike, grey_for
from irisfast.results import Segmentation


def normalize(image: ImageLike, seg: Segmentation, shape: tuple[int, int] = (64, 512)) -> tuple[Bytes, Mask]:
    """Daugman's rubber sheet of `shape` (rows, columns), and where it shows usable iris.

    Row 0 is at the pupil. Columns run from 3 o'clock, clockwise on screen. Parts of the iris that
    are hidden or outside the frame are not valid.
    """
    return rubber_sheet(grey_for(image, seg.shape), seg.labels, seg.pupil, seg.iris, shape)
