from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse, Eyelids

def measure_pupil(
    image: Bytes, guess: Ellipse, shape: Ellipse, eyelids: Eyelids, bright: bool, soft: bool
) -> tuple[Ellipse, float, float] | None: ...
def measure_change(before: Bytes, after: Bytes) -> tuple[float, float, float]: ...
