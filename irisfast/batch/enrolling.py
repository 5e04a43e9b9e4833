"""Templates from many pictures, and adding them to a gallery so that a later run can go on."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from irisfast.api import segment
from irisfast.batch import table
from irisfast.batch.inputs import Found
from irisfast.errors import ImageError, IrisNotFoundError, as_text
from irisfast.image import as_grey
from irisfast.measures import quality
from irisfast.models import Model
from irisfast.recognition.codes import Template, encode
from irisfast.recognition.store import Store

UNFIT, ALREADY_THERE = "unfit", "already_there"

_MARK_BYTES = 12
_SECONDS_BETWEEN_COMMITS = 0.5  # each waits for the disk


class Encoded(NamedTuple):
    """What became of one picture. It has a template if its status is ok."""

    image: Found
    status: str
    reason: str = ""
    template: Template | None = None


@dataclass(frozen=True)
class Encoding:
    """The work on each picture. With `limits`, one that fails them gets no template."""

    model: Model | None = None
    limits: str | None = None

    def run(self, tasks: list[Found]) -> list[Encoded]:
        return [self._encode(image) for image in tasks]

    def failed(self, task: Found, error: Exception) -> Encoded:
        status = table.NO_IRIS if isinstance(error, IrisNotFoundError) else table.ERROR
        return Encoded(task, status, as_text(error).removeprefix(f"{task.path}: "))

    def _encode(self, image: Found) -> Encoded:
        try:
            if image.problem:
                raise ImageError(image.problem)
            seg = segment(grey := as_grey(image.path), model=self.model)
            if self.limits and (failures := quality(grey, seg, self.limits).failures):
                return Encoded(image, UNFIT, " ".join(failures))
            return Encoded(image, table.OK, template=encode(grey, seg))
        except Exception as error:
            return self.failed(image, error)


def each_once(images: Iterable[Found]) -> list[Found]:
    """In the order of the inputs, and within each by name."""
    by_path: dict[str, Found] = {}
    for image in images:
        by_path.setdefault(image.path, image)
    return sorted(by_path.values(), key=lambda image: (image.input_number, image.given))


class Enrolment:
    """Adds templates to a gallery, but none twice.

    Each entry keeps two digests: of its file's path, size and time, which spares encoding it again, and
    of its template, which tells a file that was only touched or copied.

    Args:
        store: The gallery's file.
        name: The name of every entry, or None.
        by_folder: Without `name`, whether an entry is named after its picture's folder, or else its path.
    """

    def __init__(self, store: Store, name: str | None, by_folder: bool) -> None:
        self._store, self._name, self._by_folder = store, name, by_folder
        sources = store.sources()
        self._marks = {mark for both in sources for mark in (both[:_MARK_BYTES], both[_MARK_BYTES:])}

    def name_of(self, image: Found) -> str:
        folder = os.path.dirname(image.tree)
        named = os.path.basename(folder) or folder if self._by_folder else os.path.normpath(image.given)
        return self._name or table.readable(named)

    def is_done(self, image: Found) -> bool:
        return self._file_mark(image) in self._marks

    def record(self, chunks: Iterable[list[Encoded]]) -> Iterator[Encoded]:
        """Each outcome, once the gallery has its template."""
        waiting: list[Encoded] = []
        due = 0.0
        for chunk in chunks:
            waiting += chunk
            if time.monotonic() >= due:
                yield from self._commit(waiting)
                waiting, due = [], time.monotonic() + _SECONDS_BETWEEN_COMMITS
        yield from self._commit(waiting)

    def _commit(self, outcomes: list[Encoded]) -> list[Encoded]:
        entries = []
        for i, (image, _, _, template) in enumerate(outcomes):
            if template is None:
                continue
            name = self.name_of(image)
            if (mark := _mark(name, bytes(template))) in self._marks:
                outcomes[i] = Encoded(image, ALREADY_THERE)
            else:
                self._marks.add(mark)
                entries.append((name, template, self._file_mark(image) + mark))
        self._store.append(entries)
        return outcomes

    def _file_mark(self, image: Found) -> bytes:
        # A name by path is left out: the same file, spelled another way, is the same entry.
        name = self.name_of(image) if self._name or self._by_folder else ""
        return _mark(name, os.fsencode(f"{image.size} {image.modified} {image.path}"))


def _mark(name: str, data: bytes) -> bytes:
    return hashlib.blake2b(name.encode() + b"\0" + data, digest_size=_MARK_BYTES).digest()
