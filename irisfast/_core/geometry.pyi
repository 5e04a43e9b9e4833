from irisfast.arrays import Bytes, Doubles, Floats
from irisfast.shapes import Ellipse, Eyelids, Lid, Window

def fit_ellipse(points: Doubles | Floats, weights: Doubles | Floats | None = None) -> Ellipse | None: ...
def fit_ellipse_robust(
    points: Doubles | Floats,
    weights: Doubles | Floats | None = None,
    *,
    tolerance: float,
    stiffness: float = 0.02,
    shape: Ellipse | None = None,
) -> Ellipse | None: ...
def fit_lid(
    points: Doubles | Floats, weights: Doubles | Floats | None = None, *, tolerance: float, upper: bool
) -> Lid | None: ...
def paint_labels(
    shape: tuple[int, ...],
    pupil: Ellipse,
    iris: Ellipse,
    eyelids: Eyelids,
    occlusion: Bytes | None = None,
    window: Window | None = None,
) -> Bytes: ...
