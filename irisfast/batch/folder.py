"""A results folder while one run owns it."""

import itertools
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from irisfast.batch import layout, table
from irisfast.batch.inputs import Search
from irisfast.batch.job import Outcome
from irisfast.batch.ledger import Ledger
from irisfast.batch.manifest import Manifest, Settings, continued, read_manifest, write_manifest
from irisfast.batch.plan import Plan
from irisfast.batch.stamps import stamp_on_disk, untouched
from irisfast.errors import ArgumentError, OutputError

# results.csv is replaced whole, ever less often as it grows, for a hundredth of the run's time.
_SHORTEST_PAUSE_SECONDS, _PAUSE_PER_SECOND_SPENT = 1.0, 100
_SETBACKS_KEPT = 5
REPORT_IS_STALE = "report is stale"


class ResultsFolder:
    """An open results folder.

    Attributes:
        spared: How many files of images this run left alone, because the user had changed them.
        set_aside: The new names of tables and reports that the user had changed.
        setbacks: How many images failed in this run and kept their earlier result.
        first_setbacks: The cell and the reason of the first few.
    """

    def __init__(self, path: str, ledger: Ledger, settings: Settings) -> None:
        self.path, self.ledger, self.settings = path, ledger, settings
        self.spared = self.setbacks = 0
        self.set_aside: list[str] = []
        self.first_setbacks: list[tuple[str, str]] = []
        self._next_publication = 0.0

    def plan(self, search: Search, products: list[str], *, redo: bool) -> Plan:
        """Work out what is left to do, and withdraw the rows that no longer hold.

        Raises:
            ArgumentError: There is no image to be found.
        """
        plan = Plan(self.ledger, self.path, self.settings, products, redo)
        with self.ledger.db:
            plan.make(search)
            if not plan.images:
                others = f", only {search.skipped} other files" if search.skipped else ""
                raise ArgumentError(f"the input holds no images{others}")
            if plan.alters_rows:
                self.ledger.set_note(REPORT_IS_STALE, True)
        if plan.alters_rows:
            self.publish()
        return plan

    def record(self, outcomes: list[Outcome]) -> None:
        """Store the outcomes, and publish the rows so far if that is due."""
        for cell, outcome in self.ledger.record(outcomes, self.settings):
            self.setbacks += 1
            if len(self.first_setbacks) < _SETBACKS_KEPT:
                [row] = table.parsed(f"{cell},{outcome.cells}", table.COLUMNS)
                self.first_setbacks.append((row["image"], row["reason"]))
        self.spared += sum(outcome.spared for outcome in outcomes)
        if time.monotonic() > self._next_publication:
            try:
                self.publish()
            except OutputError as error:
                # On Windows, someone who looks at the table meanwhile must not stop the run.
                if not isinstance(error.__cause__, PermissionError):
                    raise
                self._next_publication = time.monotonic() + _PAUSE_PER_SECOND_SPENT

    def publish(self) -> dict[str, int]:
        """Bring the tables and the manifest up to date with the ledger, and return its counts."""
        start = time.monotonic()
        self.ledger.sync()  # after a power cut, the manifest must not know of more than the ledger
        counts, manifest = self.ledger.counts(), Manifest(self.settings, self.ledger.count())
        # Whichever moment the run is killed at, "finished" is never true beside an unfinished table.
        if counts["left"] or not os.path.exists(f"{self.path}/{layout.MANIFEST}"):
            write_manifest(self.path, manifest, counts, finished=False)
        for name in layout.RESULTS, layout.REMOVED:
            if name == layout.RESULTS or counts["removed"]:
                self.replace(name, self.ledger.text(name, with_quality=self.settings.limits is not None))
            elif self.wrote(name):
                layout.delete(self.path, name)
        for stamps in self.ledger.take_superseded():
            for name in [*untouched(self.path, stamps)]:
                layout.delete(self.path, name)
        if not counts["left"]:
            write_manifest(self.path, manifest, counts, finished=True)
        now = time.monotonic()
        self._next_publication = now + max(_SHORTEST_PAUSE_SECONDS, _PAUSE_PER_SECOND_SPENT * (now - start))
        return counts

    def wrote(self, name: str) -> bool:
        """Whether a table or the report is there, and as irisfast wrote it."""
        return stamp_on_disk(f"{self.path}/{name}") in (self.ledger.note(name) or [])

    def replace(self, name: str, blocks: Iterable[bytes]) -> None:
        """Write a table or the report. One that the user has changed is first given another name."""
        path = f"{self.path}/{name}"
        present = stamp_on_disk(path)
        if present and present[0] and present not in (self.ledger.note(name) or []):
            copies = (layout.edited_copy(name, number) for number in itertools.count(1))
            copy = next(each for each in copies if not os.path.lexists(f"{self.path}/{each}"))
            try:
                os.rename(path, f"{self.path}/{copy}")
            except OSError as error:
                raise OutputError(f"cannot rename {path}, which was edited: {error.strerror}") from error
            self.set_aside.append(copy)
            present = None

        def stamped() -> Iterator[bytes]:
            size = checksum = 0
            for block in blocks:
                size, checksum = size + len(block), zlib.crc32(block, checksum)
                yield block
            # Before the rename, and with the old stamp too: a kill may leave either file.
            with self.ledger.db:
                self.ledger.set_note(name, [[size, checksum], *filter(None, [present])])

        layout.write_whole(self.path, name, stamped(), durable=True)


@contextmanager
def open_folder(given: str, wanted: Settings | None) -> Iterator[ResultsFolder]:
    """Create or reopen a results folder, and hold its lock.

    Args:
        given: Its path.
        wanted: The settings of a run that adds to it, or None to open a folder as it is.

    Raises:
        OutputError: It holds the work of another method, model or program, is damaged or in use, or
            cannot be written. Nothing in it has been changed.
    """
    path = os.path.realpath(given)
    partial = f"{path}/{layout.PARTIAL}"
    try:
        _checked(given, wanted)
        try:
            os.makedirs(path, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot write to {given}: {error.strerror}") from error
        ledger = Ledger(f"{path}/{layout.LEDGER}")
        with closing(ledger.db):
            # Again, because another run may have come and gone before this one held the lock.
            manifest, settings = _checked(given, wanted)
            _prepare_ledger(given, ledger, manifest)
            try:
                os.makedirs(partial, exist_ok=True)
                yield ResultsFolder(path, ledger, settings)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    except sqlite3.Error as error:
        raise OutputError(f"{given}: {_explain(error)}") from error


def _checked(folder: str, wanted: Settings | None) -> tuple[Manifest | None, Settings]:
    manifest = read_manifest(folder)
    if manifest is None:
        if wanted is None:
            raise OutputError(f"{folder} is not a results folder: it has no {layout.MANIFEST}")
        return None, wanted
    settings = continued(folder, manifest.settings, wanted) if wanted else manifest.settings
    ledger = os.path.join(folder, layout.LEDGER)
    if not os.path.exists(ledger) or not os.path.getsize(ledger):
        raise _lost(folder)
    return manifest, settings


def _prepare_ledger(folder: str, ledger: Ledger, manifest: Manifest | None) -> None:
    found = ledger.format()
    if found is None or found > layout.FORMAT_VERSION:
        raise OutputError(
            f"{folder} has a {layout.LEDGER} that this irisfast did not make: choose another --out"
        )
    if manifest and (not found or ledger.count() < manifest.images):
        raise _lost(folder)
    if found == 1 and manifest:
        from irisfast.batch.upgrade import upgrade

        upgrade(folder, ledger, manifest.settings)
    elif found < layout.FORMAT_VERSION:
        if found:  # a run that was killed before it had any result
            ledger.db.executescript("DROP TABLE images; DROP TABLE outdated")
        with ledger.db:
            ledger.create()


def _lost(folder: str) -> OutputError:
    return OutputError(
        f"{folder} has lost its {layout.LEDGER}, or rows of it, so it cannot be added to: "
        f"restore that file, {layout.START_AGAIN}"
    )


def _explain(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return "another irisfast run is using this folder"
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"{layout.LEDGER} is damaged: {layout.START_AGAIN}"
    return f"cannot write {layout.LEDGER} ({error}); is the disk full or read-only?"
