"""A Dask cluster as a pool. Its workers see the images and the results folder at the same paths."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future

from distributed import Client, KilledWorker

from irisfast.batch.pools import Outcome, Pool, Task, Work
from irisfast.errors import IrisfastError, as_text

_RECOUNT_SECONDS = 5.0


class DaskPool(Pool):
    # The scheduler spends about a millisecond on each task, so the chunks are larger than at home.
    largest_chunk, crash = 128, KilledWorker

    def __init__(self, address: str, notify: Callable[[str], None]) -> None:
        self._address, self._notify = address, notify
        self._threads, self._next_count = 1, 0.0
        # Faults reach the user as one line; Dask would also log each with its traceback.
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise IrisfastError(f"cannot reach a Dask scheduler at {address}: {error}") from error
        # Not pure: the same chunk from an earlier run must not be answered from Dask's memory.
        self._executor = self._client.get_executor(pure=False)

    def workers(self) -> int:
        """Counted again now and then, as machines join and leave."""
        if time.monotonic() > self._next_count:
            try:
                threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise self._lost() from error
            if self._threads and not threads:
                self._notify(f"Waiting for workers to join {self._address}")
            self._threads, self._next_count = threads, time.monotonic() + _RECOUNT_SECONDS
        return max(self._threads, 1)

    def submit(self, job: Work[Task, Outcome], tasks: list[Task]) -> Future[list[Outcome]]:
        try:
            future: Future[list[Outcome]] = self._executor.submit(job.run, tasks)
        except Exception as error:
            raise self._lost() from error
        return future

    def result(self, future: Future[list[Outcome]]) -> list[Outcome]:
        try:
            return future.result()
        except (IrisfastError, KilledWorker):
            raise
        except CancelledError as error:
            raise self._lost() from error
        except Exception as error:
            raise IrisfastError(
                f"the cluster cannot run the job; has every node irisfast? ({as_text(error)})"
            ) from error

    def close(self) -> None:
        self._client.close()

    def _lost(self) -> IrisfastError:
        return IrisfastError(f"lost the Dask scheduler at {self._address}")
