from irisfast.arrays import Bytes, Mask
from irisfast.shapes import Ellipse, Eyelids

def rubber_sheet(
    image: Bytes,
    labels: Bytes,
    pupil: Ellipse,
    iris: Ellipse,
    shape: tuple[int, int],
    *,
    row_offset: float = 0.5,
    affine: bool = False,
) -> tuple[Bytes, Mask]:
    """Unwrap the ring between two ellipses into a polar sheet, without aliasing.

    Args:
        image: 8-bit grey.
        labels: Of the image's shape, as in `Segmentation.labels`.
        pupil: The inner boundary, in pixels.
        iris: The outer boundary.
        shape: The sheet's rows and columns, each from 1 to 8192.
        row_offset: Row i lies (i + row_offset) / rows of the way out. From 0 to 1.
        affine: Whether the columns are evenly spaced on the circle that stretches to each ellipse.

    Returns:
        The sheet as `uint8`, and a `bool` array that is true where a cell's centre is usable iris.

    Raises:
        ArgumentError: An array has the wrong type or shape, or a number is out of range.
    """

def eye_statistics(
    image: Bytes, labels: Bytes, pupil: Ellipse, iris: Ellipse, eyelids: Eyelids, top: int, left: int
) -> tuple[float, float, float, float, float, float, float]: ...
def pupil_edge(
    image: Bytes, labels: Bytes, pupil: Ellipse, iris: Ellipse, bright: bool, top: int, left: int
) -> tuple[float, float, float]: ...
