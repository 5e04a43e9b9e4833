"""A video's results as a table, a summary and a plot."""

import math
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from irisfast.shapes import Ellipse
from irisfast.video.results import Eye, Frame

_ELLIPSE = [each.name for each in fields(Ellipse)]
COLUMNS = (
    *("frame", "time", "eye", "state", "openness", "pupil_diameter"),
    *(f"{part}_{name}" for part in ("pupil", "iris") for name in _ELLIPSE),
)


def rows(frame: Frame) -> Iterator[list[object]]:
    """The values of `COLUMNS` for each eye of a frame. What is unknown is None."""
    for eye in frame.eyes:
        outlines = (getattr(outline, name, None) for outline in (eye.pupil, eye.iris) for name in _ELLIPSE)
        numbers = (_rounded(value, 3) for value in (eye.openness, eye.pupil_diameter, *outlines))
        yield [frame.index, _rounded(frame.time, 6), eye.id, eye.state, *numbers]


@dataclass
class Trace:
    """One eye through a video.

    Attributes:
        times: Of each frame, in seconds.
        diameters: The pupil's in each frame, in pixels, or NaN.
        blinks: When each began and ended. It ends at the first frame that is no blink, or the video's last.
        lost: The number of frames in which the eye was lost.
    """

    times: "array[float]" = field(default_factory=lambda: array("d"))
    diameters: "array[float]" = field(default_factory=lambda: array("f"))
    blinks: list[tuple[float, float]] = field(default_factory=list)
    lost: int = 0
    _is_blinking: bool = False

    def add(self, time: float, eye: Eye) -> None:
        """Appends the eye as it is at `time`, in seconds."""
        self.times.append(time)
        self.diameters.append(eye.pupil_diameter or math.nan)
        self.lost += eye.state == "lost"
        if self._is_blinking:
            self.blinks[-1] = self.blinks[-1][0], time
        elif eye.state == "blink":
            self.blinks.append((time, time))
        self._is_blinking = eye.state == "blink"

    def summary(self) -> str:
        """One line on the blinks and the pupil."""
        parts = [f"{len(self.blinks)} blink{'s' * (len(self.blinks) != 1)}"]
        if self.blinks and (seconds := self.times[-1] - self.times[0]) > 0:
            usual = 1000 * np.median(np.diff(self.blinks))
            parts[0] += f" ({60 * len(self.blinks) / seconds:.1f} a minute, median {usual:.0f} ms)"
        measured = np.asarray(self.diameters)[np.isfinite(self.diameters)]
        parts.append(f"pupil measured in {len(measured)} of {len(self.times)} frames")
        if len(measured):
            parts[-1] += f" (median {np.median(measured):.1f} pixels)"
        if self.lost:
            parts.append(f"lost in {self.lost}")
        return ", ".join(parts)


def plot(traces: Mapping[int, Trace], path: Path) -> None:
    """Draws each eye's diameter against time, with its blinks shaded.

    Args:
        traces: By the eye's id.
        path: The picture to write. Its suffix chooses the format.
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel="Time (s)", ylabel="Pupil diameter (pixels)", xmargin=0)
    for number, trace in traces.items():
        (line,) = axes.plot(trace.times, trace.diameters, linewidth=1, label=f"Eye {number}")
        spans = [(start, end - start) for start, end in trace.blinks]
        shades = axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform())
        shades.set(facecolor=line.get_color(), alpha=0.15)
    if len(traces) > 1:
        axes.legend()
    figure.savefig(path, dpi=100)


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
