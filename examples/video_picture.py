"""Makes the picture in docs/video.md: a rendered eye that meets a flash of light and blinks.

python examples/video_picture.py
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import irisfast
from irisfast.arrays import Bytes
from irisfast.synthetic import Scene, render
from irisfast.video.traces import Trace, plot

EYE = Scene(width=180, height=120, iris_radius=36)
FPS, FRAMES = 30, 120
FLASH, BLINK = 0.5, 2.5  # in seconds
SHOWN = (5, 33, 72, 75, 115)  # the frames above the plot


def frames() -> Iterator[Bytes]:
    for time in np.arange(FRAMES) / FPS:
        since = max(time - FLASH, 0) / 0.6
        dilation = 0.55 - 0.25 * since * np.exp(1 - since)
        closure = np.clip(1.3 - abs(time - BLINK) / 0.1, 0, 1)
        yield render(replace(EYE, dilation=dilation, closure=closure)).image


def main() -> None:
    images, trace = list(frames()), Trace()
    for frame in irisfast.track(images):
        trace.add(frame.index / FPS, frame.eyes[0])
    with TemporaryDirectory() as folder:
        plot({0: trace}, path := Path(folder, "plot.png"))
        graph = Image.open(path).convert("RGB")
    strip = Image.fromarray(np.hstack([images[index] for index in SHOWN])).convert("RGB")
    picture = Image.fromarray(np.vstack([strip, graph])).quantize(64)
    picture.save(Path(__file__).parents[1] / "docs" / "video.png", optimize=True)


if __name__ == "__main__":
    main()
