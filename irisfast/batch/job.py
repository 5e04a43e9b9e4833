"""The work on each image, wherever it runs: decode, segment, write its files, return its rows."""

import json
import math
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from irisfast.api import resolve
from irisfast.arrays import Bytes
from irisfast.batch import layout, table
from irisfast.batch.manifest import Settings, describe
from irisfast.batch.many import as_outcome
from irisfast.batch.products import Shelf, render
from irisfast.batch.stamps import Files
from irisfast.errors import IrisfastError, IrisNotFoundError, OutputError, as_text
from irisfast.image import as_grey
from irisfast.image.sources import read_bytes
from irisfast.measures import parse_limits, quality
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation

_GROUP_IMAGES, _GROUP_BYTES = 8, 3 * 2**20
_NO_PIXELS = np.empty((0, 0), np.uint8)
_parsed_limits = lru_cache(parse_limits)


class Task(NamedTuple):
    """One image to do. The last three fields are what the ledger has of it from before."""

    position: int
    path: str
    name: str
    """What the names of the image's files start with, inside each product's folder."""
    products: list[str]
    checksum: int | None
    cells: str | None
    files: str


class Outcome(NamedTuple):
    """What became of a task. `cells` and `quality` have a line for each eye, and `files` is JSON."""

    position: int
    status: str
    cells: str
    checksum: int | None
    """None if the file could not be read."""
    quality: str | None = None
    files: str = "[]"
    reason_code: str | None = None
    eyes: int | None = None
    spared: int = 0


@dataclass
class _Image:
    """A task on its way through the steps."""

    task: Task
    data: bytes = b""
    checksum: int | None = None
    grey: Bytes = field(default_factory=lambda: _NO_PIXELS)
    segs: list[Segmentation] = field(default_factory=list)
    eyes: int = 0
    contents: list[dict[str, dict[str, bytes]]] = field(default_factory=list)
    measures: str | None = None
    error: IrisfastError | None = None


@dataclass(frozen=True)
class Job:
    """What a worker needs to know. `model` is None for the default one, which every worker has."""

    folder: str
    method: Method
    model: Model | None
    settings: Settings

    def run(self, tasks: list[Task]) -> list[Outcome]:
        """A fault in an image is its outcome. A fault in the folder or the worker is raised."""
        method, model = resolve(self.method, self.model)
        if (here := describe(method, model)) != self.settings.made_with:
            raise IrisfastError(f"a worker runs {here}, but this command runs {self.settings.made_with}")
        if not os.path.isdir(f"{self.folder}/{layout.PARTIAL}"):
            raise OutputError(f"a worker cannot see {self.folder}; all must have it at the same path")
        images: Iterator[_Image] = map(_Image, tasks)
        for step in _read, _decode, partial(self._segment, method, model), self._render:
            images = _in_groups(step, images)
        return [*map(self._store, images)]

    def failed(self, task: Task, error: Exception, checksum: int | None = None) -> Outcome:
        """The outcome of a task that ended in `error`."""
        status = table.NO_IRIS if isinstance(error, IrisNotFoundError) else table.ERROR
        cells = table.failed_cells(status, as_text(error).removeprefix(f"{task.path}: "))
        if isinstance(error, IrisNotFoundError):
            return Outcome(task.position, status, cells, checksum, reason_code=error.reason, eyes=0)
        return Outcome(task.position, status, cells, checksum)

    def _segment(self, method: Method, model: Model | None, image: _Image) -> None:
        image.segs, image.eyes = find_eyes(image.grey, method, model, self.settings.all_eyes)

    def _render(self, image: _Image) -> None:
        image.contents = [
            {product: render(product, image.data, image.grey, seg) for product in image.task.products}
            for seg in image.segs
        ]
        if text := self.settings.limits:
            limits = _parsed_limits(text)
            image.measures = "\n".join(
                table.quality_cells(quality(image.grey, seg, limits), text) for seg in image.segs
            )

    def _store(self, image: _Image) -> Outcome:
        task, checksum, segs, contents = image.task, image.checksum, image.segs, image.contents
        # The steps before this one still refer to the image while the next one is decoded.
        image.data, image.grey, image.segs, image.contents = b"", _NO_PIXELS, [], []
        if image.error:
            return self.failed(task, image.error, checksum)
        earlier: Files = json.loads(task.files)
        carried = _carried(task.cells if checksum == task.checksum else None, earlier, segs)
        shelf = Shelf(self.folder, task.name, earlier, carried)
        files = [
            {product: shelf.put(eye, product, each) for product, each in products.items()}
            for eye, products in enumerate(contents)
        ]
        cells = "\n".join(
            table.found_cells(seg, *products[layout.MASKS]) for seg, products in zip(segs, files, strict=True)
        )
        found = (image.measures, json.dumps(files), None, image.eyes, shelf.spared)
        return Outcome(task.position, table.OK, cells, checksum, *found)


def _in_groups(step: Callable[[_Image], None], images: Iterator[_Image]) -> Iterator[_Image]:
    """Take `step` for a few images before passing them on.

    Its code and tables then stay in the processor's caches, which saves a tenth of the time.
    """
    group, held = [], 0
    for image in images:
        if not image.error:
            try:
                step(image)
            except Exception as error:
                image.error = as_outcome(error)
        group.append(image)
        held += len(image.data) + image.grey.size
        if held >= _GROUP_BYTES or len(group) == _GROUP_IMAGES:
            yield from group
            group, held = [], 0
    yield from group


def _read(image: _Image) -> None:
    image.data = read_bytes(image.task.path)
    image.checksum = zlib.crc32(image.data)


def _decode(image: _Image) -> None:
    image.grey = as_grey(image.data)


def find_eyes(
    grey: Bytes, method: Method, model: Model | None, all_eyes: bool
) -> tuple[list[Segmentation], int]:
    """The eyes that get rows, and how many were seen.

    Raises:
        IrisNotFoundError: There is none.
    """
    if all_eyes and (segs := method.segment_all(grey, model)):
        return segs, len(segs)
    # An empty list does not say why, and this call does.
    seg, eyes = method.segment_and_count(grey, model)
    return [seg], 1 if all_eyes else eyes


def _carried(cells: str | None, earlier: Files, segs: list[Segmentation]) -> Files:
    """The earlier files of each eye. An earlier row goes to the nearest eye, wherever it now comes."""
    carried: Files = [{} for _ in segs]
    if cells and earlier:
        rows = table.parsed(cells, table.COLUMNS[1:])
        pairs = sorted(
            (math.hypot(seg.iris.x - float(row["iris_x"]), seg.iris.y - float(row["iris_y"])), new, old)
            for new, seg in enumerate(segs)
            for old, row in enumerate(rows)
        )
        left = dict(enumerate(earlier))
        for distance, new, old in pairs:
            # A lone eye is the same eye even if it was put far off, which is when users correct a mask.
            if (distance < segs[new].iris.radius or len(pairs) == 1) and old in left and not carried[new]:
                carried[new] = left.pop(old)
    return carried
