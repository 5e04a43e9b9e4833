"""A results folder while one run owns it."""

import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from irisfast.batch import layout
from irisfast.batch.inputs import Search
from irisfast.batch.job import Outcome
from irisfast.batch.ledger import Ledger
from irisfast.batch.plan import Plan
from irisfast.errors import ArgumentError, OutputError

# results.csv is replaced whole, ever less often as it grows, for a hundredth of the run's time.
_SHORTEST_PAUSE_SECONDS, _PAUSE_PER_SECOND_SPENT = 1.0, 100


class ResultsFolder:
    def __init__(
        self, path: str, ledger: Ledger, made_with: dict[str, str | None], with_quality: bool
    ) -> None:
        self.path, self.ledger, self.made_with, self.with_quality = path, ledger, made_with, with_quality
        self._next_publication = 0.0

    def plan(self, search: Search, products: list[str]) -> Plan:
        """Work out what is left to do, and withdraw the results that no longer hold."""
        plan = Plan(self.ledger, self.path, products, self.with_quality)
        with self.ledger.db:
            plan.make(search)
            if not plan.images:
                others = f", only {search.skipped} other files" if search.skipped else ""
                raise ArgumentError(f"the input holds no images{others}")
        if plan.alters_rows:
            layout.delete(self.path, layout.REPORT)
            self.publish()
        return plan

    def record(self, outcomes: list[Outcome]) -> None:
        self.ledger.record(outcomes)
        if time.monotonic() > self._next_publication:
            self.publish()

    def publish(self) -> dict[str, int]:
        """Bring the tables and the manifest up to date with the ledger, and return its counts."""
        start = time.monotonic()
        counts = self.ledger.counts()
        # Whichever moment the run is killed at, "finished" is never true beside an unfinished table.
        if counts["left"] or not os.path.exists(f"{self.path}/{layout.MANIFEST}"):
            self._write_manifest(counts, finished=False)
        self._write_table(layout.RESULTS, removed=False)
        if counts["removed"]:
            self._write_table(layout.REMOVED, removed=True)
        else:
            layout.delete(self.path, layout.REMOVED)
        for name in self.ledger.take_outdated():
            layout.delete(self.path, name)
        if not counts["left"]:
            self._write_manifest(counts, finished=True)
        now = time.monotonic()
        self._next_publication = now + max(_SHORTEST_PAUSE_SECONDS, _PAUSE_PER_SECOND_SPENT * (now - start))
        return counts

    def _write_table(self, name: str, *, removed: bool) -> None:
        lines = self.ledger.lines(with_quality=self.with_quality, removed=removed)
        layout.write_whole(self.path, name, lines, durable=True)

    def _write_manifest(self, counts: dict[str, int], *, finished: bool) -> None:
        manifest = {
            "format_version": layout.FORMAT_VERSION,
            "made_with": self.made_with,
            "quality": self.with_quality,
            "finished": finished,
            "counts": counts,
        }
        layout.write_whole(
            self.path, layout.MANIFEST, [json.dumps(manifest, indent=2).encode(), b"\n"], durable=True
        )


@contextmanager
def open_folder(given: str, made_with: dict[str, str | None], with_quality: bool) -> Iterator[ResultsFolder]:
    """Create or reopen a results folder, unless it holds the work of another method or program."""
    path = os.path.realpath(given)
    partial = f"{path}/{layout.PARTIAL}"
    try:
        _check_manifest(given, made_with)
        try:
            os.makedirs(partial, exist_ok=True)
        except OSError as error:
            raise OutputError(f"cannot write to {given}: {error.strerror}") from error
        ledger = Ledger(f"{path}/{layout.LEDGER}")
        with closing(ledger.db):
            # Again, because another run may have come and gone before this one held the lock.
            with_quality |= _check_manifest(given, made_with).get("quality", False)
            try:
                os.makedirs(partial, exist_ok=True)
                yield ResultsFolder(path, ledger, made_with, with_quality)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    except sqlite3.Error as error:
        raise OutputError(f"{given}: {_explain(error)}") from error


def _check_manifest(folder: str, made_with: dict[str, str | None]) -> dict[str, Any]:
    advice = "choose another --out, or delete that folder to start again"
    try:
        with open(os.path.join(folder, layout.MANIFEST), "rb") as file:
            manifest: dict[str, Any] = json.load(file)
        if (version := manifest["format_version"]) != layout.FORMAT_VERSION:
            raise OutputError(
                f"{folder} has results in format {version}, not {layout.FORMAT_VERSION}: {advice}"
            )
        earlier = dict(manifest["made_with"])
    except (FileNotFoundError, NotADirectoryError):
        for name in layout.OUTPUTS:
            if os.path.lexists(os.path.join(folder, name)):
                raise OutputError(
                    f"{folder} has a {name} that is not irisfast's: choose another --out"
                ) from None
        return {}
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise OutputError(f"{folder} has a damaged {layout.MANIFEST}: {advice}") from error
    for key, value in made_with.items():
        if earlier.get(key) != value:
            raise OutputError(f"{folder} was made with {key} {earlier.get(key)}, not {value}: {advice}")
    if not os.path.exists(os.path.join(folder, layout.LEDGER)):
        raise OutputError(f"{folder} has lost its {layout.LEDGER}, so it cannot be added to: {advice}")
    return manifest


def _explain(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return "another irisfast run is using this folder"
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return f"{layout.LEDGER} is damaged: choose another --out, or delete that folder to start again"
    return f"cannot write {layout.LEDGER} ({error}); is the disk full or read-only?"
