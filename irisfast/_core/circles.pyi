from irisfast.arrays import Bytes, Floats
from irisfast.shapes import Ellipse

def edge_points(
    image: Bytes, threshold: float, *, side_bias: float = 0, weights: Floats | None = None
) -> Floats: ...
def hough_accumulator(edges: Floats, shape: tuple[int, ...], radius: float, cell: float = 1) -> Floats: ...
def hough_circles(
    edges: Floats,
    shape: tuple[int, ...],
    radii: tuple[float, float],
    *,
    count: int = 4,
    bright_too: bool = False,
) -> Floats: ...
def integro_differential(image: Bytes, radius: int, *, limit: int = 255, side_bias: float = 0) -> Floats: ...
def integro_differential_circles(
    image: Bytes, radii: tuple[float, float], *, count: int = 4, limit: int = 255, side_bias: float = 0
) -> Floats: ...
def polar_sheet(image: Bytes, grid: tuple[float, float, float, float], shape: tuple[int, int]) -> Bytes: ...
def radial_rise(sheet: Bytes, knee: float) -> Floats: ...
def radial_edges(sheet: Bytes, threshold: float) -> Floats: ...
def polar_hough(
    votes: Floats,
    grid: tuple[float, float, float, float],
    frame: tuple[int, ...],
    radii: tuple[float, float],
    reach: float,
    expected: Ellipse,
    *,
    least_vote: float = 0,
    side_bias: float = 0,
    centre_cost: float = 0,
    unit: float = 0,
    radius_cost: float = 0,
    shape_cost: float = ...,
    lopsided_cost: float = 0,
) -> tuple[Ellipse, float]: ...
