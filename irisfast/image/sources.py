"""Gets a file's content from a path, from bytes or from an open file, and names it in errors."""

import io
import os
import stat
from typing import Protocol, TypeAlias, runtime_checkable

from irisfast.errors import ImageError

MAX_BYTES = 2**30
"""More than the largest picture needs uncompressed, at three floats a pixel."""

_START_BYTES = 64
_BLOCK_BYTES = 2**24


@runtime_checkable
class BinaryFile(Protocol):
    """Anything whose `read` gives bytes. It need not seek."""

    def read(self, size: int, /) -> bytes:
        """Up to `size` bytes, and none at the end."""


FileLike: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryFile


def read_bytes(source: FileLike) -> bytes:
    """The content of an image file, not yet decoded.

    Args:
        source: A path, the content itself, or a binary file, which is read from where it stands.

    Returns:
        At most `MAX_BYTES`, for `as_grey`.

    Raises:
        ImageError: The file cannot be read or is too large. The message starts with its path, if it has one.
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


def _read_path(path: str | os.PathLike[str]) -> bytes:
    status = os.stat(path)  # noqa: PTH116 (pathlib would add a tenth to a small JPEG's time)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise ImageError("a folder, not an image" if stat.S_ISDIR(status.st_mode) else "not a regular file")
    with io.FileIO(path) as file:
        if status.st_size > MAX_BYTES:
            raise _too_large(file.read(_START_BYTES))
        return file.readall()


def _read_stream(file: BinaryFile) -> bytes:
    if isinstance(file, io.TextIOBase):
        raise ImageError("the file is open as text: open it with mode 'rb'")
    blocks, size = [], 0
    while block := file.read(_BLOCK_BYTES):
        blocks.append(block)
        size += len(block)
        if size > MAX_BYTES:
            raise _too_large(blocks[0])
    return b"".join(blocks)


def _too_large(start: bytes) -> ImageError:
    return ImageError(f"the file is too large: over {MAX_BYTES // 2**30} GiB")
