"""Gets a file's content from a path, from bytes or from an open file, and names it in errors."""

import io
import os
import re
import stat
from typing import Protocol, TypeAlias, TypeGuard

from irisfast.errors import ImageError

MAX_BYTES = 2**30
"""More than the largest picture needs uncompressed, at three floats a pixel."""

_START_BYTES = 1024
_BLOCK_BYTES = 2**24
# MP4 and QuickTime, AVI, Matroska, MPEG program and transport streams, bare H.264, Flash, Ogg, WMV and Y4M.
_VIDEO = re.compile(
    rb"""....(?:ftyp(?!avi[fs]|he[iv]|m[is]f1|crx)|moov|mdat|wide) | RIFF....AVI | \x1a\x45\xdf\xa3
    | \0\0\x01[\xb3\xba] | (?:G.{187}){3} | (?:....G.{187}){3} | \0\0\0\x01[\x09\x40\x67]
    | FLV\x01 | OggS | \x30\x26\xb2\x75 | YUV4MPEG2""",
    re.VERBOSE | re.DOTALL,
)


class BinaryFile(Protocol):
    """Anything whose `read` gives bytes. It need not seek."""

    def read(self, size: int, /) -> bytes:
        """Up to `size` bytes, and none at the end."""


FileLike: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryFile


def is_file(value: object) -> TypeGuard[FileLike]:
    """Whether `read_bytes` takes `value`."""
    return isinstance(value, (bytes, str, bytearray, memoryview, os.PathLike)) or hasattr(value, "read")


def read_bytes(source: FileLike) -> bytes:
    """The content of an image file, not yet decoded.

    Args:
        source: A path, the content itself, or a binary file. That is read from where it stands, or from its
            start if it stands at its end, and is left open.

    Returns:
        The bytes, for `as_grey`.

    Raises:
        ImageError: The file cannot be read or is over `MAX_BYTES`. The message starts with any path.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    try:
        return _read_path(source) if isinstance(source, str | os.PathLike) else _read_stream(source)
    except ImageError as error:
        raise named(source, str(error)) from None
    except (OSError, ValueError) as error:  # ValueError: a closed file, or a null in a path
        raise named(source, f"cannot read the file: {getattr(error, 'strerror', None) or error}") from error


def named(source: object, cause: str) -> ImageError:
    """The error for `cause`, after the path of `source` and a colon if it has a path."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "filename", None)
    name = name or getattr(source, "name", None)
    return ImageError(f"{os.fspath(name)}: {cause}" if isinstance(name, str | os.PathLike) else cause)


def refuse_video(start: bytes) -> None:
    """Raises ImageError if a file that starts with these bytes is a video."""
    if _VIDEO.match(start):
        raise ImageError("a video, not an image: use irisfast.track, or the command `irisfast track`")


def _read_path(path: str | os.PathLike[str]) -> bytes:
    status = os.stat(path)  # noqa: PTH116 (pathlib is slow beside the decoding of a small JPEG)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise ImageError("a folder, not an image" if stat.S_ISDIR(status.st_mode) else "not a regular file")
    with io.FileIO(path) as file:
        if status.st_size > _BLOCK_BYTES:
            _check_large(file.read(_START_BYTES), status.st_size)
            file.seek(0)
        return file.readall()


def _read_stream(file: BinaryFile) -> bytes:
    if not isinstance(file.read(0), bytes | bytearray):
        raise ImageError("reading the file does not give bytes: open it with mode 'rb'")
    blocks, size = [], 0
    while block := file.read(_BLOCK_BYTES):
        blocks.append(block)
        size += len(block)
        if size > _BLOCK_BYTES:
            _check_large(blocks[0], size)
    # It has just been written, or was read for `segment` and now comes back for the overlay.
    if not blocks and isinstance(file, io.IOBase) and file.seekable() and file.tell():
        file.seek(0)
        return _read_stream(file)
    return b"".join(blocks)


def _check_large(start: bytes, size: int) -> None:
    refuse_video(start)
    if size > MAX_BYTES:
        raise ImageError(f"the file is too large: over {MAX_BYTES // 2**30} GiB")
