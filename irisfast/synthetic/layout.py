"""Where the parts of a scene fall in the frame: the exact truth, and each pixel's place in it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from irisfast.shapes import Ellipse, Eyelids, Lid
from irisfast.synthetic.fields import Field
from irisfast.synthetic.scene import Scene

EYEBALL_RADIUS = 1.7  # from the centre of rotation to the iris plane, in iris radii
LID_FOLLOWING = 0.55  # share of a vertical gaze shift by which the iris leaves the corners' line
# The cornea refracts: the pupil looks less tilted than the limbus, and nearer to the camera.
PUPIL_TILT = 0.9
PUPIL_LIFT = 0.07


def rotation(angle: float) -> Field:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]], np.float32)


@dataclass(frozen=True)
class Disc:
    """The unit disc under an affine map, in iris radii from the limbus centre."""

    centre: Field
    matrix: Field

    def coordinates(self, x: Field, y: Field) -> tuple[Field, Field]:
        (a, b), (c, d) = np.linalg.inv(self.matrix)
        x, y = x - self.centre[0], y - self.centre[1]
        return a * x + b * y, c * x + d * y


def _tilted_disc(scene: Scene, centre: ArrayLike, radius: float, aspect: float, tilt: float) -> Disc:
    towards = rotation(scene.gaze_direction)
    squeeze = towards @ np.diag([math.cos(tilt), 1.0]) @ towards.T
    matrix = squeeze @ rotation(scene.roll) @ np.diag([radius, radius * aspect])
    return Disc((squeeze @ np.asarray(centre)).astype(np.float32), matrix.astype(np.float32))


class Layout:
    """A scene's geometry. Coordinates are in iris radii from the limbus centre, with y down."""

    def __init__(self, scene: Scene) -> None:
        self.shape = (scene.height, scene.width)
        self.radius = float(scene.iris_radius)
        middle = ((scene.width - 1) / 2, (scene.height - 1) / 2)
        self.origin = tuple(map(float, scene.centre or middle))
        self.x = (np.arange(scene.width, dtype=np.float32)[None] - self.origin[0]) / self.radius
        self.y = (np.arange(scene.height, dtype=np.float32)[:, None] - self.origin[1]) / self.radius

        heading = rotation(scene.gaze_direction)[:, 0]
        pupil_centre = np.add(scene.pupil_offset, PUPIL_LIFT * math.tan(scene.gaze) * heading)
        self.limbus = _tilted_disc(scene, (0, 0), 1, scene.iris_aspect, scene.gaze)
        self.pupil = _tilted_disc(
            scene, pupil_centre, scene.dilation, scene.pupil_aspect, PUPIL_TILT * scene.gaze
        )

        shift_x, shift_y = map(float, EYEBALL_RADIUS * math.sin(scene.gaze) * heading)
        self.middle_x = -shift_x
        self.half_width = scene.eye_width / 2 * math.cos(scene.roll)
        self._slope = math.tan(scene.roll)
        self._corners_y = scene.corner_drop - LID_FOLLOWING * shift_y
        gap = max(scene.upper_lid + scene.lower_lid, 0) * (1 - scene.closure)
        self.closed = gap == 0
        self._lower_bulge = scene.lower_lid - self._corners_y
        self._upper_bulge = self._lower_bulge - gap
        self._open_bulge = -scene.upper_lid - self._corners_y

        self.along = (self.x - self.middle_x) / self.half_width
        """-1 and 1 at the corners."""
        self.above = self.upper_y(self.along) - self.y
        """Height above the upper lid."""
        self.below = self.y - self.lower_y(self.along)
        """Depth below the lower lid."""
        self.outside = np.maximum(self.above, self.below)
        """Negative between the lids."""

    def x_at(self, along: Field) -> Field:
        return self.middle_x + self.half_width * along

    def arc_y(self, along: Field, bulge: float) -> Field:
        """The parabola through both corners that sags by `bulge` in the middle."""
        return self._corners_y + self._slope * self.x_at(along) + bulge * (1 - along * along)

    def upper_y(self, along: Field) -> Field:
        return self.arc_y(along, self._upper_bulge)

    def lower_y(self, along: Field) -> Field:
        return self.arc_y(along, self._lower_bulge)

    def socket_y(self, along: Field) -> Field:
        """The arch that the crease and the brow follow, which stays up in a blink."""
        return self.arc_y(along, 0.75 * min(self._open_bulge, -0.5))

    def window(self, x: float, y: float, reach: float) -> tuple[slice, slice]:
        """The rows and columns within `reach` of a point."""
        left, right = np.searchsorted(self.x[0], [x - reach, x + reach])
        top, bottom = np.searchsorted(self.y[:, 0], [y - reach, y + reach])
        return slice(top, bottom), slice(left, right)

    def ellipse(self, disc: Disc) -> Ellipse:
        axes, radii, _ = np.linalg.svd(disc.matrix.astype(float) * self.radius)
        x, y = self.origin + disc.centre.astype(float) * self.radius
        angle = math.atan2(axes[1, 0], axes[0, 0]) % math.pi
        return Ellipse(float(x), float(y), float(radii[0]), float(radii[1]), angle)

    def eyelids(self) -> Eyelids:
        return Eyelids(self._lid(self._upper_bulge), self._lid(self._lower_bulge))

    def _lid(self, bulge: float) -> Lid:
        middle_y = self._corners_y + self._slope * self.middle_x + bulge
        return Lid(
            x=self.origin[0] + self.radius * self.middle_x,
            y=self.origin[1] + self.radius * middle_y,
            slope=self._slope,
            curvature=-bulge / (self.half_width**2 * self.radius),
        )
