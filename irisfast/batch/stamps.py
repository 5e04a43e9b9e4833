"""Tells the files that irisfast wrote, unchanged since, from those that are the user's."""

import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

Stamp: TypeAlias = list[int] | int
"""A file's size and checksum as it was written. Format 1 kept the size alone."""
Stamps: TypeAlias = dict[str, Stamp]
"""The files of one product of one eye, by their paths inside the results folder."""
Files: TypeAlias = list[dict[str, Stamps]]
"""For each eye of an image, the files of each product."""

_READ_BYTES = 2**16
_WRITTEN_TOGETHER_SECONDS = 2  # FAT keeps times no finer than this
_ENDINGS = {".png": b"IEND\xaeB`\x82", ".jpg": b"\xff\xd9"}


def stamp_of(data: bytes) -> Stamp:
    """The stamp of a file with these contents."""
    return [len(data), zlib.crc32(data)]


def stamp_on_disk(path: str) -> list[int] | None:
    """The stamp of a file as it is now, or None if there is no regular file that can be read."""
    size = checksum = 0
    with suppress(OSError):
        if stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would wait for ever
            with open(path, "rb", buffering=0) as file:
                while block := file.read(_READ_BYTES):
                    size, checksum = size + len(block), zlib.crc32(block, checksum)
            return [size, checksum]
    return None


def untouched(folder: str, stamps: Stamps) -> Iterator[str]:
    """The names of those files that hold nothing of the user's, and so may be replaced or deleted."""
    for name, stamp in stamps.items():
        if is_lost(folder, name, stamp):
            yield name
        elif isinstance(stamp, list):
            if stamp_on_disk(f"{folder}/{name}") == stamp:
                yield name
        elif _seems_untouched(folder, name, stamps):
            yield name


def is_lost(folder: str, name: str, stamp: Stamp) -> bool:
    """Whether a file is missing, or was cut short as by a power cut. A file that was edited is not lost."""
    path = f"{folder}/{name}"
    try:
        size = os.stat(path).st_size
        if size == 0 or size >= (stamp[0] if isinstance(stamp, list) else stamp) or name[-4:] not in _ENDINGS:
            return size == 0
        with open(path, "rb") as file:
            return _ENDINGS[name[-4:]] not in file.read()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def _seems_untouched(folder: str, name: str, stamps: Stamps) -> bool:
    """For format 1. An edit alters the size of a compressed file; others must be as old as their fellows."""
    found = {}
    for each in stamps:
        with suppress(OSError):
            found[each] = os.stat(f"{folder}/{each}")
    if name not in found or found[name].st_size != stamps[name]:
        return False
    oldest = min(status.st_mtime for status in found.values())
    return name[-4:] in _ENDINGS or found[name].st_mtime - oldest <= _WRITTEN_TOGETHER_SECONDS
