from irisfast.arrays import Bytes, Doubles, Mask
from irisfast.shapes import Ellipse, Eyelids

def locate_eye(image: Bytes) -> tuple[Ellipse, Ellipse] | None: ...
def weigh_evidence(image: Bytes, pupil: Ellipse, iris: Ellipse) -> dict[str, float]: ...
def choose_pupil(labels: Bytes, max_eccentricity: float) -> Ellipse | None: ...
def keep_rooted(mask: Mask | Bytes, eyelids: Eyelids, reach: float = 0.0) -> Mask: ...
def cast_rays(
    labels: Bytes,
    origin: tuple[float, float],
    step: tuple[int, int],
    expected: Ellipse,
    band: float,
    count: int = 360,
) -> tuple[Doubles, Doubles]: ...
def mirror_points(
    points: Doubles,
    weights: Doubles | None,
    centre: tuple[float, float],
    count: int = 360,
    share: float = 1.0,
) -> tuple[Doubles, Doubles]: ...
def snap_to_edges(
    image: Bytes,
    points: Doubles,
    weights: Doubles | None,
    centre: tuple[float, float],
    reach: int,
    width: int,
    half: float,
) -> tuple[Doubles, Doubles]: ...
