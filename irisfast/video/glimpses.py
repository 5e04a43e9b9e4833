"""Small copies of parts of a frame. They tell when the picture has changed enough to need the networks."""

import math
from typing import NamedTuple

import numpy as np

from irisfast._core.sampling import resample
from irisfast._core.video import measure_change
from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse, Window

# Inside its border, a row is one vector of 16 floats.
_SHAPE = (18, 18)
_EYE_REACH, _SURROUNDINGS_REACH = 1.3, 3.5  # in iris radii
_ROWS, _COLUMNS = np.indices(_SHAPE) - (_SHAPE[0] - 1) / 2
# What a blink leaves alone: everything but the middle of the surroundings.
_RING = np.hypot(_ROWS / 1.3, _COLUMNS / 2) > _SHAPE[0] / (2 * _SURROUNDINGS_REACH)

_SCENE_CELLS = 128  # along the longer side: the smallest iris that can be found fills one
_SCENE_CHANGE = 10  # in grey levels


class Glimpse(NamedTuple):
    """A square of one frame around an iris, at a low resolution."""

    cells: Bytes
    step: float  # pixels to a cell

    @classmethod
    def of(cls, grey: Bytes, iris: Ellipse, reach: float = _EYE_REACH) -> "Glimpse":
        """The square that reaches `reach` radii from the centre of `iris`."""
        step = 2 * reach * max(iris.rx, iris.ry) / _SHAPE[0]
        return cls(resample(grey, Window.around(iris.x, iris.y, step, _SHAPE), _SHAPE), step)

    def cells_at(self, grey: Bytes, x: float, y: float) -> Bytes:
        """The same square of another frame, centred on (x, y)."""
        return resample(grey, Window.around(x, y, self.step, _SHAPE), _SHAPE)

    def difference(self, other: "Glimpse") -> float:
        """How much two glimpses differ, each at its own scale: 0 for not at all, 1 for wholly."""
        return measure_change(self.cells, other.cells)[2]

    def change(self, grey: Bytes, x: float, y: float) -> tuple[float, float, float]:
        """Where near (x, y) this square now lies, and how much it differs: 0 for not at all, 1 for wholly."""
        dx, dy, amount = measure_change(self.cells, self.cells_at(grey, x, y))
        return x + dx * self.step, y + dy * self.step, amount


class Surroundings:
    """The face around an eye. It stays when the eye blinks, and goes when the eye is lost."""

    def __init__(self, grey: Bytes, iris: Ellipse) -> None:
        self._glimpse, self._x, self._y = Glimpse.of(grey, iris, _SURROUNDINGS_REACH), iris.x, iris.y

    def likeness(self, grey: Bytes) -> float:
        """The correlation with the same place in another frame, from -1 to 1. A blank frame gives 0."""
        old, new = self._glimpse.cells[_RING], self._glimpse.cells_at(grey, self._x, self._y)[_RING]
        a, b = old - old.mean(), new - new.mean()
        return float(a @ b) / math.sqrt((a @ a + len(a)) * (b @ b + len(b)))


class Scene:
    """The whole frame as it was when it was last searched for eyes."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        step = max(math.ceil(max(shape) / _SCENE_CELLS), 4)
        self._window = Window((step - 1) / 2, (step - 1) / 2, step)
        self._shape = math.ceil(shape[0] / step), math.ceil(shape[1] / step)
        self._cells: Bytes | None = None

    def take_if_changed(self, grey: Bytes, known: list[Ellipse]) -> bool:
        """Whether anything has changed away from the `known` irises. If so, remembers this frame."""
        cells = resample(grey, self._window, self._shape)
        if self._cells is not None:
            changed = np.maximum(cells, self._cells) - np.minimum(cells, self._cells) > _SCENE_CHANGE
            for iris in map(self._window.inverse().ellipse_to_input, known):
                reach = 2.5 * iris.radius
                rows, columns = (
                    slice(max(int(c - reach), 0), max(int(c + reach) + 1, 0)) for c in (iris.y, iris.x)
                )
                changed[rows, columns] = False
            if not changed.any():
                return False
        self._cells = cells
        return True

    def forget(self) -> None:
        """Makes the next frame count as changed."""
        self._cells = None
