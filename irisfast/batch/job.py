"""The work on each image, wherever it runs: decode, segment, write its files, return its row."""

import io
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from irisfast import __version__
from irisfast.api import resolve
from irisfast.arrays import Bytes
from irisfast.batch import layout, table
from irisfast.batch.png import encode_mask
from irisfast.errors import IrisfastError, IrisNotFoundError, OutputError, as_text
from irisfast.image import as_grey
from irisfast.measures import quality
from irisfast.methods.base import Method
from irisfast.models import Model
from irisfast.results import Segmentation

Files: TypeAlias = dict[str, dict[str, int]]
"""For each product (masks, overlays or an export format), its files' names and sizes."""

_OVERLAY_JPEG_QUALITY = 90
_READ_BYTES = 2**16


class Task(NamedTuple):
    position: int
    path: str
    name: str
    """What the names of the image's files start with, inside each product's folder."""
    products: list[str]


class Outcome(NamedTuple):
    position: int
    status: str
    cells: str
    quality: str | None
    files: Files
    checksum: int | None


@dataclass(frozen=True)
class Job:
    """What a worker needs to know. `model` is None for the shipped one, which every worker has."""

    folder: str
    method: Method
    model: Model | None
    with_quality: bool
    made_with: dict[str, str | None]

    def run(self, tasks: list[Task]) -> list[Outcome]:
        """A fault in an image is its outcome. A fault in the folder or the worker is raised."""
        method, model = resolve(self.method, self.model)
        if (here := describe(method, model)) != self.made_with:
            raise IrisfastError(f"a worker runs {here}, but this command runs {self.made_with}")
        if not os.path.isdir(f"{self.folder}/{layout.PARTIAL}"):
            raise OutputError(f"a worker cannot see {self.folder}; all must have it at the same path")
        return [self._process(task, method, model) for task in tasks]

    def failed(self, task: Task, error: Exception) -> Outcome:
        return failure(task, error)

    def _process(self, task: Task, method: Method, model: Model | None) -> Outcome:
        checksum = None
        try:
            grey = as_grey(task.path)
            checksum = checksum_of(task.path)
            seg = method.segment(grey, model)
            contents = {product: dict(_render(product, task.name, grey, seg)) for product in task.products}
            measures = table.quality_cells(quality(grey, seg)) if self.with_quality else None
        except Exception as error:
            # A run that was killed may have written it, from an earlier version of the image.
            layout.delete(self.folder, _mask_name(task.name))
            return failure(task, error, checksum)
        for files in contents.values():
            for name, data in files.items():
                layout.write_whole(self.folder, name, [data])
        sizes = {
            product: {name: len(data) for name, data in files.items()} for product, files in contents.items()
        }
        cells = table.found_cells(seg, _mask_name(task.name))
        return Outcome(task.position, table.OK, cells, measures, sizes, checksum)


def failure(task: Task, error: Exception, checksum: int | None = None) -> Outcome:
    status = table.NO_IRIS if isinstance(error, IrisNotFoundError) else table.ERROR
    cells = table.failed_cells(status, as_text(error).removeprefix(f"{task.path}: "))
    return Outcome(task.position, status, cells, None, {}, checksum)


def describe(method: Method, model: Model | None) -> dict[str, str | None]:
    """Everything that decides a result, apart from the image."""
    return {
        "method": method.name,
        "model": model.digest if model else None,
        "version": __version__,
        "parameters": repr(method),
    }


def checksum_of(path: str) -> int:
    checksum = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(_READ_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _mask_name(name: str) -> str:
    return f"{layout.MASKS}/{name}.png"


def _render(product: str, name: str, grey: Bytes, seg: Segmentation) -> Iterator[tuple[str, bytes]]:
    if product == layout.MASKS:
        yield _mask_name(name), encode_mask(seg.mask)
    elif product == layout.OVERLAYS:
        seg.overlay(grey).save(picture := io.BytesIO(), "JPEG", quality=_OVERLAY_JPEG_QUALITY, subsampling=0)
        yield f"{layout.OVERLAYS}/{name}.jpg", picture.getvalue()
    else:
        from irisfast.exports import export_files

        for suffix, data in export_files(product, grey, seg).items():
            yield f"{layout.EXPORTS}/{product}/{name}{suffix}", data
