"""Runs a job over its tasks: in this process, in local workers, or on a cluster."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from irisfast.batch.pools import Outcome, Task, Work

_TASKS_WORTH_A_PROCESS = 8
_CHUNK_HERE = 16


@contextmanager
def stop_requests() -> Iterator[Callable[[], bool]]:
    """A first Ctrl-C or SIGTERM lets the images in hand finish. A second does not wait."""
    received: list[int] = []

    def note(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # dying at once is safe: the folder survives any kill
        received.append(number)

    earlier = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def spread(
    job: "Work[Task, Outcome]",
    tasks: "Iterator[Task]",
    count: int,
    workers: int,
    scheduler: str | None,
    stop: Callable[[], bool],
    tell: Callable[[str], None],
) -> "Generator[list[Outcome], None, None]":
    """The outcomes of `count` tasks, a chunk at a time, until `stop()`. `tell` shows news of a cluster."""
    workers = min(workers, count // _TASKS_WORTH_A_PROCESS)
    if count and scheduler:
        from irisfast.batch.cluster import DaskPool

        with closing(DaskPool(scheduler, tell)) as cluster:
            yield from cluster.run(job, tasks, count, stop)
    elif workers > 1:
        from irisfast.batch.pools import LocalPool

        with closing(LocalPool(workers)) as pool:
            yield from pool.run(job, tasks, count, stop)
    else:
        while not stop() and (chunk := list(islice(tasks, _CHUNK_HERE))):
            yield job.run(chunk)
