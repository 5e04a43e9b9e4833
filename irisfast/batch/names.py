"""What the files of an image are called inside the tree of each product."""

import itertools
import os
import re
import unicodedata
import zlib
from collections.abc import Iterator

# File systems allow 255 bytes in a name; the rest is for numbers and a product's suffix.
_LONGEST_PART = 200
_LONGEST_PATH = 259 if os.name == "nt" else 1023
_ROOM_FOR_PRODUCTS, _SHORTEST_ROOM = 64, 24
# Names that Windows or a FAT drive refuses, or at which a spreadsheet would split the cell.
_UNSAFE = re.compile(r'[\x00-\x1f\ud800-\udfff<>:"\\|?*;]')
_FOLDER_LIKE_A_FILE = re.compile(r"(\.(?:png|jpg|bmp|txt))/", re.IGNORECASE)
_MARKS = re.compile(r"(?:\.eye\d+)?(?:\.v\d+)?$", re.IGNORECASE)
_ENDS_IN_A_MARK = re.compile(r"\.(?:eye|v)\d+$", re.IGNORECASE)


def names_for(relative: str, path: str, folder: str) -> Iterator[str]:
    """Names for an image, best first: without its extension, then with it, then with a mark of its path.

    Args:
        relative: The image's place in the tree that is mirrored.
        path: Its absolute path.
        folder: The results folder, whose own path leaves less room for the name.
    """
    parts = [_UNSAFE.sub("_", part) for part in relative.split(os.sep) if part] or ["_"]
    name = with_safe_folders("/".join(_cut(part, _LONGEST_PART) for part in parts))
    room = max(_LONGEST_PATH - _ROOM_FOR_PRODUCTS - len(os.fsencode(folder)), _SHORTEST_ROOM)
    if len(name.encode()) > room:
        parent, _, last = name.rpartition("/")
        name = _cut(f"{zlib.crc32(parent.encode()):08x}/{last}", room)
    for choice in os.path.splitext(name)[0], name:
        yield f"{choice}_" if _ENDS_IN_A_MARK.search(choice) else choice
    # Counting up from 1 would take quadratic time when each day's folder repeats the same names.
    yield from (f"{name}~{mark:08x}" for mark in itertools.count(zlib.crc32(os.fsencode(path))))


def with_safe_folders(name: str) -> str:
    """A folder `a.png` becomes `a.png_`, since `a.png` is the mask of an `a.bmp` beside it."""
    return _FOLDER_LIKE_A_FILE.sub(r"\1_/", name)


def stems_for(name: str, eye: int | None) -> Iterator[str]:
    """What the files of one eye may start with. Later stems are for when a user's file is in the way."""
    stem = f"{name}.eye{eye}" if eye else name
    yield stem
    yield from (f"{stem}.v{number}" for number in itertools.count(2))


def name_in(stem: str) -> str:
    """The name that `stems_for` made this stem from."""
    return _MARKS.sub("", stem, count=1)


def folded(name: str) -> str:
    """Names that macOS or Windows takes for the same file fold to the same text."""
    return unicodedata.normalize("NFC", name).casefold()


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
