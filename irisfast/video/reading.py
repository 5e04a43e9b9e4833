"""Reads a video file one frame at a time, with PyAV."""

import itertools
import os
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np

from irisfast.arrays import Bytes
from irisfast.errors import ImageError
from irisfast.image import as_grey
from irisfast.image.pixels import turned

if TYPE_CHECKING:
    from av import Packet, VideoFrame
    from av.container import InputContainer

VideoFile: TypeAlias = str | os.PathLike[str] | BinaryIO

_MOST_HELD_BACK = 64  # packets; H.264 allows a decoder 16 frames


class Picture(NamedTuple):
    """One frame of a video.

    Attributes:
        number: The frame's place in the file, from 0.
        time: The file's own timestamp, in seconds.
        grey: The upright frame, as HxW uint8.
    """

    number: int
    time: float | None
    grey: Bytes


class Video:
    """A video file. Iterate over it once, for a `Picture` of each frame; that closes it.

    Frames that damage has spoilt are left out, up to the next key frame. After the last frame of a
    damaged or cut-off file, iteration raises `ImageError`.

    Args:
        file: A path, or a binary file, which is left open.

    Attributes:
        length: The number of frames that the file claims, or None.

    Raises:
        ImageError: The file cannot be opened, or holds no video.
        ImportError: The `video` extra is not installed.
    """

    def __init__(self, file: VideoFile) -> None:
        try:
            import av
        except ImportError as error:
            raise ImportError(
                "reading a video file needs the 'video' extra: "
                "run pip install '.[video]' in irisfast's source folder"
            ) from error

        self._name = os.fsdecode(file) if isinstance(file, str | os.PathLike) else "the video"
        self._open_files = ExitStack()
        weakref.finalize(self, self._open_files.close)
        self._container = self._open(file)
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream):
            raise self._error("the file holds no video")
        if stream.codec_context is None:
            raise self._error("PyAV has no decoder for this video")
        # Otherwise the decoder paints over damage, and a pupil would be measured on its guess.
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
        stream.codec_context.thread_count = 1  # H.264's slice threads swallow those errors
        self._stream = stream
        self._kind = self._container.format.name.partition(",")[0]
        self._period = 1 / float(stream.average_rate or stream.guessed_rate or 25)  # of a frame, in seconds
        self._damage: str | None = None
        self._began = self._reached = 0.0  # the span of all streams' packets, in seconds
        self._packets_read = 0  # of the video
        self.length = stream.frames or round((self._container.duration or 0) / 1e6 / self._period) or None

    def __iter__(self) -> Iterator[Picture]:
        """Yields each sound frame, and then raises ImageError if there were others."""
        from av.video.reformatter import VideoReformatter

        if self._packets_read:
            raise self._error("already read; open it again")
        converter, count, turn = VideoReformatter(), 0, None
        with self._open_files:
            for number, time, frame in self._numbered():
                turn = turn or _display_matrix(frame)
                pixels = converter.reformat(frame, format=_array_format(frame)).to_ndarray()
                yield Picture(number, time, _upright(as_grey(pixels), *turn))
                count += 1
            if stated := self._missed_end():
                self._damage = f"cut off at {self._reached:.2f} s of {stated:.2f} s"
        if self._damage:
            raise self._error(f"{self._damage}; {count} frames were read")
        if count == 0:
            raise self._error("the video has no frames")

    def _open(self, file: VideoFile) -> "InputContainer":
        import av

        try:
            if isinstance(file, str | os.PathLike):
                # Opened here, since FFmpeg would take a name with a colon for a network address.
                opened = self._open_files.enter_context(Path(file).open("rb"))  # noqa: SIM115
                if not opened.peek(1):
                    raise self._error("the file is empty")
                file = opened
            # A playlist in the guise of a video may not reach for anything else.
            container = av.open(file, "r", container_options={"protocol_whitelist": "none"})
        except av.FFmpegError as error:
            raise self._error(
                f"not a video, or damaged or cut off before its index ({error.strerror})"
            ) from error
        except OSError as error:
            raise self._error(error.strerror or str(error)) from error
        self._open_files.callback(container.close)
        return container

    def _numbered(self) -> Iterator[tuple[int, float, "VideoFrame"]]:
        """The sound frames, with their places in the file and their times."""
        number, time, unit = -1, 0.0, self._stream.time_base
        for stamp, frame, after_damage in self._decoded():
            before = time
            time = (number + 1) * self._period if stamp is None or not unit else float(stamp * unit)
            # Damage may hide how many frames it took, but the clock tells.
            number += max(round((time - before) / self._period) + (number < 0), 1) if after_damage else 1
            yield number, time, frame

    def _decoded(self) -> Iterator[tuple[int | None, "VideoFrame", bool]]:
        """The sound frames, each with its timestamp and whether it is the first after some were left out."""
        from av.video.frame import PictureType

        spoilt = after_damage = False
        # AVI stamps packets in their stored order, which B-frames make differ from the order shown.
        stamps: deque[int | None] = deque(maxlen=_MOST_HELD_BACK)
        # A B-frame is made from the next frame too, so it waits until that one proves sound.
        waiting: list[tuple[int | None, VideoFrame]] = []
        for packet in itertools.chain(self._packets(), [None]):
            if spoilt and (packet is None or not packet.is_keyframe):
                continue
            stamps.append(None if packet is None else packet.dts)
            frames, spoilt = self._decode(packet)
            for frame in frames:
                if frame.is_corrupt:
                    self._note_damage("a frame cannot be decoded whole")
                    spoilt = True
                    break
                waiting.append((stamps.popleft() if self._kind == "avi" and stamps else frame.pts, frame))
                if frame.pict_type != PictureType.B or len(waiting) == _MOST_HELD_BACK:
                    for stamp, sound in waiting:
                        yield stamp, sound, after_damage
                        after_damage = False
                    waiting.clear()
            if spoilt:
                self._stream.codec_context.flush_buffers()
                stamps.clear()
                waiting.clear()
                after_damage = True
        for stamp, sound in waiting:
            yield stamp, sound, False

    def _decode(self, packet: "Packet[Any] | None") -> "tuple[list[VideoFrame], bool]":
        """The frames that a packet completes, and whether it is damaged. No packet drains the decoder."""
        from av import FFmpegError

        if packet is not None and packet.is_corrupt:
            self._note_damage("a frame is incomplete")
        else:
            try:
                return self._stream.codec_context.decode(packet), False
            except FFmpegError as error:
                self._note_damage(error.strerror)
        if packet is None or (due := packet.dts) is None:
            return [], True
        # The decoder holds back a few frames. Those from before the damage are sound.
        return [f for f in self._decode(None)[0] if f.pts is not None and f.pts < due], True

    def _packets(self) -> Iterator["Packet[Any]"]:
        """The video's packets. Those of the sound count towards the file's length."""
        from av import FFmpegError

        try:
            for packet in self._container.demux():
                start = packet.dts if packet.pts is None else packet.pts
                if start is not None and packet.time_base:
                    length = float((packet.duration or 0) * packet.time_base) or self._period
                    time = float(start * packet.time_base)
                    self._began, self._reached = min(self._began, time), max(self._reached, time + length)
                if packet.size and packet.stream_index == self._stream.index:
                    self._packets_read += 1
                    yield packet
        except FFmpegError as error:
            self._note_damage(error.strerror)

    def _missed_end(self) -> float | None:
        """The length in seconds that the file's header gives, if the packets have ended before it."""
        stream = self._stream
        if 0 < stream.frames <= self._packets_read:
            return None
        if self._kind == "avi":
            # FFmpeg shortens the duration of a cut-off AVI, but leaves its count of ticks.
            stated = float(stream.frames * (stream.time_base or 0))
        elif self._kind in ("mov", "matroska"):
            stated = (self._container.duration or 0) / 1e6
        else:
            return None  # FFmpeg only estimates the length of the others
        # Sound may begin before 0, and that counts in the length.
        return stated if stated > self._reached - self._began + 1.5 * self._period else None

    def _note_damage(self, cause: str | None) -> None:
        self._damage = self._damage or f"damaged or cut off at {self._reached:.2f} s ({cause})"

    def _error(self, message: str) -> ImageError:
        return ImageError(f"{self._name}: {message}")


def _array_format(frame: "VideoFrame") -> str:
    """Colour stays colour, so that a video's grey is the same mean of the channels as a still's."""
    stored = frame.format
    if len(stored.components) > 1 or stored.has_palette:
        return "rgb24"
    return "gray16le" if stored.components[0].bits > 8 else "gray"


def _display_matrix(frame: "VideoFrame") -> tuple[int, int, int, int]:
    """(a, b, c, d), by which a player shows the stored pixel (x, y) at (a x + c y, b x + d y)."""
    stored = frame.side_data.get("DISPLAYMATRIX")
    if stored is None:
        return 1, 0, 0, 1
    a, b, _, c, d = np.frombuffer(bytes(stored), np.int32)[:5].tolist()
    return a, b, c, d


def _upright(grey: Bytes, a: int, b: int, c: int, d: int) -> Bytes:
    return turned(grey, True, b < 0, c < 0) if abs(b) > abs(a) else turned(grey, False, d < 0, a < 0)
