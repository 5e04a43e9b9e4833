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
) -> tuple[Bytes, Mask]: ...
def eye_statistics(
    image: Bytes, labels: Bytes, pupil: Ellipse, iris: Ellipse, eyelids: Eyelids, top: int, left: int
) -> tuple[float, float, float, float, float, float, float]: ...
def pupil_edge(
    image: Bytes, labels: Bytes, pupil: Ellipse, iris: Ellipse, bright: bool, top: int, left: int
) -> tuple[float, float, float]: ...
