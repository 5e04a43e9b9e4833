"""Spreads a job over worker processes, on this machine or on a Dask cluster.

Processes, because threads would queue for the GIL on a machine with many cores, and because a
decoder that crashes then costs one image and not the run.
"""

import multiprocessing
import os
import signal
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Protocol, TypeVar

from irisfast.batch.process import prepare_process
from irisfast.errors import IrisfastError

_POLL_SECONDS = 0.1
_CHUNKS_PER_WORKER = 4  # in hand, so that none idles while the ledger is written
_MOST_WINDOWS_WORKERS = 61


Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Work(Protocol[Task, Outcome]):
    """A job that can be pickled and sent to a worker."""

    def run(self, tasks: list[Task]) -> list[Outcome]: ...

    def failed(self, task: Task, error: Exception) -> Outcome:
        """The outcome of a task that killed its worker."""


class Pool(ABC):
    largest_chunk: int
    crash: type[Exception]
    """What a chunk raises when its worker died."""

    @abstractmethod
    def workers(self) -> int: ...

    @abstractmethod
    def submit(self, job: Work[Task, Outcome], tasks: list[Task]) -> Future[list[Outcome]]: ...

    @abstractmethod
    def close(self) -> None: ...

    def result(self, future: Future[list[Outcome]]) -> list[Outcome]:
        return future.result()

    def run(
        self, job: Work[Task, Outcome], tasks: Iterator[Task], count: int, stop: Callable[[], bool]
    ) -> Iterator[list[Outcome]]:
        """The outcomes, a chunk at a time as they finish, until all are done or `stop()` is true."""
        running: dict[Future[list[Outcome]], list[Task]] = {}
        suspects: list[Task] = []
        alone = False
        while True:
            if stop():
                running = {future: chunk for future, chunk in running.items() if not future.cancel()}
            elif suspects and not running:
                # After a crash, each image that was in hand runs alone, to find the one to blame.
                chunk, alone = [suspects.pop()], True
                running[self.submit(job, chunk)] = chunk
            elif not suspects and not (alone and running):
                alone, in_hand = False, _CHUNKS_PER_WORKER * self.workers()
                # Chunks shrink towards the end, so that the workers finish together.
                while len(running) < in_hand and (
                    chunk := list(islice(tasks, min(self.largest_chunk, 1 + count // in_hand)))
                ):
                    running[self.submit(job, chunk)] = chunk
                    count -= len(chunk)
            if not running:
                return
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                chunk = running.pop(future)
                try:
                    yield self.result(future)
                except self.crash:
                    if alone and not stop():
                        yield [job.failed(chunk[0], IrisfastError("the worker crashed or ran out of memory"))]
                    else:
                        suspects += chunk


class LocalPool(Pool):
    largest_chunk, crash = 32, BrokenProcessPool

    def __init__(self, workers: int) -> None:
        self._workers = min(workers, _MOST_WINDOWS_WORKERS) if os.name == "nt" else workers
        self._executor = ProcessPoolExecutor(self._workers, initializer=_prepare_worker)

    def workers(self) -> int:
        return self._workers

    def submit(self, job: Work[Task, Outcome], tasks: list[Task]) -> Future[list[Outcome]]:
        try:
            return self._executor.submit(job.run, tasks)
        except BrokenProcessPool:
            self.close()
            self._executor = ProcessPoolExecutor(self._workers, initializer=_prepare_worker)
            return self._executor.submit(job.run, tasks)

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process; the parent decides
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    prepare_process()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """After kill -9 of the parent, a worker would otherwise wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
