from irisfast.arrays import Bytes
from irisfast.shapes import Ellipse, Eyelids

def measure_pupil(
    image: Bytes, guess: Ellipse, eyelids: Eyelids, bright: bool
) -> tuple[Ellipse, float, float] | None: ...
def measure_change(before: Bytes, after: Bytes) -> tuple[float, float, float]: ...
