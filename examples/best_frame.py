"""Picks the frame of a capture stream that is most likely to match, for each eye in it.

python examples/best_frame.py capture.mp4
python examples/best_frame.py examples/eyes/frontal.png examples/eyes/lashes.png
"""

import itertools
import sys
from collections.abc import Iterable
from typing import NamedTuple

import irisfast
from irisfast.arrays import Bytes
from irisfast.image import as_grey
from irisfast.video import Video

# Below this, the lids hide too much for the frame to be worth segmenting.
LEAST_OPENNESS = 0.5


class Capture(NamedTuple):
    score: float
    frame: int
    image: Bytes  # the eye's part of that frame


def best_frames(images: Iterable[Bytes]) -> dict[int, Capture]:
    """The best capture of each eye, by its id. `images` may be a live camera."""
    best: dict[int, Capture] = {}
    # `track` never reads ahead, so the two stay in step and only one frame is held.
    for_tracking, for_scoring = itertools.tee(images)
    for frame, image in zip(irisfast.track(for_tracking), for_scoring, strict=True):
        for eye in frame.eyes:
            if eye.iris is None or (eye.openness or 0) < LEAST_OPENNESS:
                continue
            reach = 2 * eye.iris.radius
            rows, columns = (slice(max(int(c - reach), 0), int(c + reach)) for c in (eye.iris.y, eye.iris.x))
            crop = image[rows, columns].copy()
            try:
                score = irisfast.quality(crop, irisfast.segment(crop)).score
            except irisfast.IrisNotFoundError:
                continue
            if eye.id not in best or score > best[eye.id].score:
                best[eye.id] = Capture(score, frame.index, crop)
    return best


if __name__ == "__main__":
    names = sys.argv[1:]
    stream = (picture.grey for picture in Video(names[0])) if len(names) == 1 else map(as_grey, names)
    for number, capture in best_frames(stream).items():
        print(f"eye {number}: frame {capture.frame}, with a score of {capture.score:.0f}")
