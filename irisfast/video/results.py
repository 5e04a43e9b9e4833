"""What `track` yields."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from irisfast.shapes import Ellipse

State: TypeAlias = Literal["open", "blink", "lost"]


@dataclass(frozen=True, slots=True)
class Eye:
    """One eye in one frame. Lengths are in pixels of the upright frame.

    Attributes:
        id: A number from 0 that stays with the eye through blinks and lost frames.
        state: "open"; "blink" while the lids hide most of the pupil, however long that lasts; or
            "lost" while the eye is out of the picture, or the picture shows something else.
        pupil: The pupil's whole outline, or None unless the eye is open. Where `pupil_diameter` is
            None, it is only the network's estimate.
        iris: The limbus, or None unless the eye is open.
        openness: The share of the iris's height that lies between the lids, from 0 to 1. None for
            a lost eye.
        pupil_diameter: The pupil's major axis, measured on this frame's own edges. None where too
            little of its edge shows.
    """

    id: int
    state: State
    pupil: Ellipse | None = None
    iris: Ellipse | None = None
    openness: float | None = None
    pupil_diameter: float | None = None


@dataclass(frozen=True, slots=True)
class Frame:
    """The eyes in one frame. It holds no pixels, so a whole video's frames can be kept.

    Attributes:
        index: The frame's place in the source, from 0.
        time: In seconds: a file's own timestamp, or `index / fps` for images. None for images
            without `fps`.
        eyes: Every eye that has been seen so far, in the order of their ids.
    """

    index: int
    time: float | None
    eyes: tuple[Eye, ...]
