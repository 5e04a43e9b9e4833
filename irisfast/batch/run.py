"""Runs a job over a folder's tasks: in this process, in local workers, or on a cluster."""

import signal
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager

from irisfast.batch.folder import ResultsFolder
from irisfast.batch.job import Job, Outcome

_IMAGES_WORTH_A_PROCESS = 8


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


def outcomes(
    folder: ResultsFolder,
    job: Job,
    count: int,
    workers: int,
    scheduler: str | None,
    stop: Callable[[], bool],
    tell: Callable[[str], None],
) -> Generator[Outcome, None, None]:
    """Does the work, and yields each outcome once the ledger has it. `tell` shows news of a cluster."""
    tasks, workers = folder.ledger.tasks(), min(workers, count // _IMAGES_WORTH_A_PROCESS)
    with ExitStack() as stack:
        if count and scheduler:
            from irisfast.batch.cluster import DaskPool

            cluster = stack.enter_context(closing(DaskPool(scheduler, tell)))
            chunks = cluster.run(job, tasks, count, stop)
        elif workers > 1:
            from irisfast.batch.pools import LocalPool

            chunks = stack.enter_context(closing(LocalPool(workers))).run(job, tasks, count, stop)
        else:
            chunks = job.run_here(tasks, stop)
        for chunk in chunks:
            folder.record(chunk)
            yield from chunk
