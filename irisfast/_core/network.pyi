from collections.abc import Iterable

from irisfast.arrays import Bytes, Floats
from irisfast.models.network import StoredLayer
from irisfast.shapes import Ellipse, Eyelids, Window

PUPIL_MAP: int
LIMBUS_MAP: int
VISIBLE_MAP: int
OPENING_MAP: int
LASH_MAP: slice
GLINT_MAP: slice
MAPS: int
SCORE: int
OFFSET_X: int
OFFSET_Y: int
LOG_RADIUS: int

class Network:
    def __init__(self, layers: Iterable[StoredLayer], planes: int | None = None) -> None: ...
    def output_shapes(self, shape: tuple[int, int]) -> list[tuple[int, int, int]]: ...
    def __call__(self, image: Bytes, window: Window, shape: tuple[int, int]) -> list[Floats]: ...

def find_candidates(cells: Floats, count: int, least: float) -> list[tuple[float, float, float, float]]: ...
def fit_outlines(
    maps: Floats, window: Window, rays: int
) -> tuple[Ellipse, Ellipse, Eyelids, tuple[float, ...]] | None: ...
def snap_pupil(image: Bytes, pupil: Ellipse, iris: Ellipse, eyelids: Eyelids, rays: int) -> Ellipse: ...
def paint_maps(
    maps: Floats, window: Window, pupil: Ellipse, iris: Ellipse, image: Bytes
) -> tuple[Bytes, int, int] | None: ...
