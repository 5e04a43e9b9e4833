"""Segments a stream of images in parallel."""

import io
import os
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext
from copy import copy
from typing import TypeAlias

import numpy as np

from irisfast.api import MethodLike, ModelLike, resolve, segment
from irisfast.cores import usable_cores
from irisfast.errors import ArgumentError, IrisfastError, as_text
from irisfast.image import ImageLike, as_grey
from irisfast.image.sources import read_bytes
from irisfast.results import Segmentation

Outcome: TypeAlias = Segmentation | IrisfastError

# Enough to keep every worker busy while one slow image holds up the order.
_AHEAD_PER_WORKER = 4
_ONE_FILE = (str, os.PathLike, bytes, bytearray, memoryview, io.RawIOBase, io.BufferedIOBase)


def segment_many(
    images: Iterable[ImageLike],
    workers: int | Executor | None = None,
    *,
    method: MethodLike = None,
    model: ModelLike = None,
    executor: Executor | None = None,
) -> Generator[Outcome, None, None]:
    """Segment a stream of images in parallel.

    Args:
        images: Anything that `segment` takes, one after another. Only a few for each worker are
            read ahead, so the stream may be endless.
        workers: A number of threads, by default one for each usable core. With an `executor` it is
            the number of that executor's workers.
        method: As for `segment`.
        model: As for `segment`.
        executor: A pool to run on, which is left open.

    Returns:
        A generator that gives, for each image in order, its Segmentation or the IrisfastError that
        it raised.

    Raises:
        ArgumentError: `images` is one image, or an option is wrong.
        ModelError: The model cannot be used.
    """
    if isinstance(workers, Executor):
        workers, executor = None, workers
    if workers is None:
        workers = usable_cores()
    if not isinstance(workers, int | np.integer) or workers < 1:
        raise ArgumentError(f"workers must be a whole number from 1 up, not {workers!r}")
    if isinstance(images, _ONE_FILE) or not isinstance(images, Iterable):
        raise ArgumentError("segment_many takes a list or other iterable of images; for one, use segment")
    if isinstance(images, np.ndarray) and _is_one_picture(images):
        raise ArgumentError(
            f"an array of shape {images.shape} is one image: use segment, or put it in a list"
        )
    chosen, weights = resolve(method, model)
    # A shipped model is not sent along with every image: each process has its own.
    return _in_order(images, int(workers), executor, chosen, None if model is None else weights)


def try_segment(image: ImageLike, method: MethodLike, model: ModelLike) -> Outcome:
    """`segment`, with any failure as the value."""
    try:
        return segment(image, method, model)
    except Exception as error:
        return as_outcome(error)


def as_outcome(error: Exception) -> IrisfastError:
    """The error without its traceback, whose frames would keep the decoded image alive."""
    if isinstance(error, IrisfastError):
        return copy(error)
    return IrisfastError(as_text(error))


def _is_one_picture(array: np.ndarray) -> bool:
    return array.dtype.kind in "uif" and (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4))


def _in_order(
    images: Iterable[ImageLike], workers: int, executor: Executor | None, method: MethodLike, model: ModelLike
) -> Generator[Outcome, None, None]:
    pending: deque[Future[Outcome]] = deque()
    source, may_reuse = iter(images), not isinstance(images, Sequence | np.ndarray)
    with nullcontext(executor) if executor else ThreadPoolExecutor(workers, "irisfast") as pool:
        try:
            while True:
                try:
                    image = next(source)
                except StopIteration:
                    break
                except Exception:  # the images read before the source failed still get their results
                    yield from (pending.popleft().result() for _ in range(len(pending)))
                    raise
                pending.append(_submit(pool, image, may_reuse, method, model))
                while pending and (pending[0].done() or len(pending) >= _AHEAD_PER_WORKER * workers):
                    yield pending.popleft().result()
            yield from (pending.popleft().result() for _ in range(len(pending)))
        finally:
            for future in pending:
                future.cancel()


def _submit(
    pool: Executor, image: ImageLike, may_reuse: bool, method: MethodLike, model: ModelLike
) -> Future[Outcome]:
    try:
        if isinstance(image, np.ndarray):
            # A camera loop fills one buffer again and again, before a worker has looked at it.
            image = image.copy() if may_reuse else image
        elif isinstance(image, bytearray | memoryview | io.BufferedIOBase):
            # A buffer may be filled again and a file closed, but decoding belongs on the worker.
            image = read_bytes(image)
        elif not isinstance(image, str | os.PathLike | bytes):
            # A PIL image may be closed or moved to its next frame, and cannot load on two threads.
            image = as_grey(image)
    except Exception as error:
        failed: Future[Outcome] = Future()
        failed.set_result(as_outcome(error))
        return failed
    return pool.submit(try_segment, image, method, model)
