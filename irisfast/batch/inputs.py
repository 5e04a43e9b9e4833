"""Turns files, folders and listed paths into images to segment."""

import heapq
import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from irisfast.batch import layout
from irisfast.image.names import is_image_name

# What desktops and file servers leave among pictures. A shell's * and `find` both pass them on.
_STRAY_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store", "__macosx", "@eadir"})
_WINDOWS = os.name == "nt"


class Found(NamedTuple):
    """An image, or a folder that could not be listed. The times are in nanoseconds."""

    input_number: int
    path: str
    """Absolute, and the same however the input was spelled."""
    given: str
    """As the user would write it."""
    tree: str
    """Absolute, but with links left as given: what the output tree mirrors."""
    size: int | None
    modified: int | None
    changed: int | None
    problem: str | None
    """Why a folder could not be listed."""


class Search:
    """Iterates once over the images of some inputs. Its memory does not grow with their number.

    Args:
        inputs: Files and folders. Folders are searched to any depth, and each of them only once.
        out: A results folder that may not exist yet. What irisfast wrote in any other is passed over too.
    """

    def __init__(self, inputs: Iterable[str], out: str | None = None) -> None:
        self._inputs = inputs
        self._real_folder = lru_cache(os.path.realpath)
        self._lies_in_outputs = lru_cache(_lies_in_outputs)
        self._walked: set[str] = set()
        names = layout.OWN_NAMES if out else ()
        self._outputs = tuple(os.path.join(os.path.realpath(out or ""), name, "") for name in names)
        self.skipped = 0
        """Files that are not images by their name, hidden folders, and listed results."""
        self.base: str | None = None
        """The deepest folder that holds every input, with a separator at its end."""

    def __iter__(self) -> Iterator[Found]:
        for number, given in enumerate(self._inputs):
            tree = os.path.abspath(given)
            parent, name = os.path.split(tree)
            is_folder = os.path.isdir(given)
            # Windows takes a name in any case, and realpath gives the one that the file has.
            if is_folder or (_WINDOWS and not os.path.islink(given)):
                path = os.path.realpath(given)
            else:
                path = os.path.join(self._real_folder(os.path.dirname(given)), name)
            if _is_stray(name) or self._is_result(path):
                self.skipped += 1
                continue
            self._widen_base(os.path.join(parent, ""))
            if is_folder:
                yield from self._walk(number, path, given, tree)
            else:
                yield _found(number, path, given, tree)

    def _is_result(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return (
            (path + os.sep).startswith(self._outputs)
            or _is_output(folder, name)
            or self._lies_in_outputs(folder)
        )

    def _widen_base(self, folder: str) -> None:
        if self.base is None:
            self.base = folder
        while not folder.startswith(self.base):
            self.base = self.base[: self.base.rfind(os.sep, 0, -1) + 1]

    def _walk(self, number: int, path: str, given: str, tree: str) -> Iterator[Found]:
        # A folder that several routes lead to is named by the one with the fewest links.
        waiting = [(0, tree, given, path)]
        while waiting:
            links, tree, given, path = heapq.heappop(waiting)
            if path in self._walked:
                continue
            self._walked.add(path)
            prefixes = [os.path.join(folder, "") for folder in (path, given, tree)]
            try:
                with os.scandir(path) as entries:
                    for entry in entries:
                        name = entry.name
                        if _is_output(path, name):
                            continue
                        places = prefixes[0] + name, prefixes[1] + name, prefixes[2] + name
                        is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
                        if is_folder and not name.startswith(".") and not _is_stray(name):
                            # A junction of Windows is a link that does not say so.
                            real = os.path.realpath(entry) if _WINDOWS or entry.is_symlink() else places[0]
                            if (linked := real != places[0]) and self._is_result(real):
                                continue
                            heapq.heappush(waiting, (links + linked, places[2], places[1], real))
                        elif is_image_name(name):
                            yield _found(number, *places)
                        else:
                            self.skipped += 1
            except OSError as error:
                problem = f"cannot list the folder: {error.strerror}"
                yield Found(number, path, given, tree, None, None, None, problem)


def _found(number: int, path: str, given: str, tree: str) -> Found:
    try:
        status = os.stat(path)
    except OSError:  # the worker meets the same fault, and names it
        return Found(number, path, given, tree, None, None, None, None)
    return Found(number, path, given, tree, status.st_size, status.st_mtime_ns, status.st_ctime_ns, None)


def _is_stray(name: str) -> bool:
    return name.lower() in _STRAY_NAMES or name.startswith("._")


def _is_output(folder: str, name: str) -> bool:
    """Whether irisfast wrote this, in this run's results folder or in any other."""
    marks = (os.path.join(folder, mark) for mark in (layout.MANIFEST, layout.LEDGER))
    return name in layout.OWN_NAMES and any(map(os.path.exists, marks))


def _lies_in_outputs(path: str) -> bool:
    folder, name = os.path.split(path)
    while name and not _is_output(folder, name):
        folder, name = os.path.split(folder)
    return bool(name)
