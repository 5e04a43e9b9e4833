"""The SQLite file of a gallery.

Rows are only ever appended, and a removed entry is overwritten with zeros where it lies. SQLite moves
rows between pages when others are deleted or indexed, and can leave copies behind that even its
`secure_delete` does not wipe. So nothing is deleted, and names have no index.
"""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from irisfast._core.codes import Shelf
from irisfast.errors import ArgumentError, IrisfastError
from irisfast.recognition.codes import ENCODER, HEADER_BYTES, MAGIC, TEMPLATE_BYTES, Template, TemplateError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(MAGIC, "big")
_PAGE_BYTES = 16384  # ten templates, with little left over
_PATIENCE_SECONDS = 120  # for another process's turn to end
# SQLite's own waits grow to a tenth of a second, and then miss the gaps between a busy writer's turns.
_SECONDS_BETWEEN_TRIES = 0.001
_ROWS_AT_ONCE = 256  # few enough to stay in the processor's cache on their way to a shelf

# An entry's id counts from 0 without gaps, so it is also the entry's place in memory.
_SCHEMA = (
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, name NOT NULL, source BLOB NOT NULL)",
    "CREATE TABLE templates (id INTEGER PRIMARY KEY, template BLOB NOT NULL)",
    "CREATE TABLE removals (turn INTEGER PRIMARY KEY, id INTEGER NOT NULL)",
    f"CREATE TABLE about AS SELECT {ENCODER} AS encoder",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
_NOT_REMOVED = "typeof(name) = 'text'"


class GalleryError(IrisfastError, ValueError):
    """A file is no gallery, is damaged, or cannot be read or written now."""


class Extent(NamedTuple):
    """How many entries a gallery has ever had, and how many of them were removed."""

    added: int
    removed: int


class Store:
    """One connection to a gallery's file. Each method is one transaction, unless it runs within another."""

    def __init__(self, path: str | os.PathLike[str], *, create: bool) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ArgumentError(f"a gallery is opened by its path, not by {type(path).__name__}")
        self.name, self.path = os.fspath(path), Path(path).absolute()
        with self._faults():
            if create:
                with suppress(FileExistsError):
                    self.path.touch(0o600, exist_ok=False)
            if not self.path.is_file():
                raise GalleryError(
                    f"{self.name}: {'not a file' if self.path.exists() else 'no such gallery'}"
                )
            self._db = sqlite3.connect(
                self.path, _SECONDS_BETWEEN_TRIES, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(create)
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[None]:
        """Within it, other processes change nothing."""
        with self._faults():
            if self._db.in_transaction:
                yield
                return
            try:
                self._patiently("BEGIN IMMEDIATE" if writing else "BEGIN")
                self._patiently("PRAGMA schema_version")  # the first read takes the lock
                yield
                self._patiently("COMMIT")
            finally:
                self._db.rollback()

    def extent(self) -> Extent:
        query = "SELECT ifnull(max(id) + 1, 0), (SELECT ifnull(max(turn), 0) FROM removals) FROM entries"
        with self.transaction():
            return Extent(*self._db.execute(query).fetchone())

    def append(self, entries: Sequence[tuple[str, Template, bytes]]) -> None:
        """Adds all of the (name, template, source), or none. `source` is the caller's own mark."""
        with self.transaction(writing=True):
            first = self.extent().added
            names = ((place, name, source) for place, (name, _, source) in enumerate(entries, first))
            self._db.executemany("INSERT INTO entries VALUES (?, ?, ?)", names)
            templates = ((place, bytes(entry[1])) for place, entry in enumerate(entries, first))
            self._db.executemany("INSERT INTO templates VALUES (?, ?)", templates)

    def erase(self, name: str) -> int:
        """Overwrites every entry of this name, and returns their number."""
        with self.transaction(writing=True):
            places = self._db.execute("SELECT id FROM entries WHERE name = ?", [name]).fetchall()
            for statement in (
                "UPDATE entries SET name = zeroblob(length(CAST(name AS BLOB))),"
                " source = zeroblob(length(source))",
                f"UPDATE templates SET template = zeroblob({TEMPLATE_BYTES})",
                "INSERT INTO removals (id) SELECT id FROM entries",
            ):
                self._db.executemany(f"{statement} WHERE id = ?", places)
        return len(places)

    def removed_since(self, turn: int) -> list[int]:
        """The places of the entries that were removed after the first `turn`."""
        with self.transaction():
            return [place for (place,) in self._db.execute("SELECT id FROM removals WHERE turn > ?", [turn])]

    def load(self, shelf: Shelf, places: range) -> None:
        """Appends the codes at `places` to `shelf`."""
        query, wanted = (
            "SELECT template FROM templates WHERE id >= ? AND id < ? ORDER BY id",
            len(shelf) + len(places),
        )
        with self.transaction(), suppress(ArgumentError):  # a row of the wrong length
            rows = self._db.execute(query, [places.start, places.stop])
            while some := rows.fetchmany(_ROWS_AT_ONCE):
                shelf.put(len(shelf), [record for (record,) in some], HEADER_BYTES)
        if len(shelf) != wanted:
            raise GalleryError(f"{self.name}: the gallery is damaged: templates are missing or cut off")

    def name_at(self, place: int, *, matched: bool = True) -> str | None:
        """The name of an entry, or None if it was removed. A template that `matched` must be sound."""
        with self.transaction():
            query = f"SELECT name FROM entries WHERE id = ? AND {_NOT_REMOVED}"
            name: str | None = (self._db.execute(query, [place]).fetchone() or [None])[0]
            if name and matched:
                try:
                    Template(
                        *self._db.execute("SELECT template FROM templates WHERE id = ?", [place]).fetchone()
                    )
                except TemplateError as error:
                    raise GalleryError(f"{self.name}: remove {name!r} and add it again: {error}") from error
        return name

    def names(self) -> list[str]:
        """Of each entry, in the order of adding."""
        with self.transaction():
            return [
                name
                for (name,) in self._db.execute(f"SELECT name FROM entries WHERE {_NOT_REMOVED} ORDER BY id")
            ]

    def sources(self) -> list[bytes]:
        """What `append` was given for each entry."""
        with self.transaction():
            return [
                source for (source,) in self._db.execute(f"SELECT source FROM entries WHERE {_NOT_REMOVED}")
            ]

    def _prepare(self, create: bool) -> None:
        def setting(name: str) -> int:
            return int(self._patiently(f"PRAGMA {name}").fetchone()[0])

        for pragma in (f"page_size = {_PAGE_BYTES}", "secure_delete = ON", "synchronous = EXTRA"):
            self._patiently(f"PRAGMA {pragma}")
        # Reading comes first, because it rolls back what a killed process left half done.
        if not setting("application_id") and create and not self.path.stat().st_size:
            _keep_private(self.path)
            with self.transaction(writing=True):
                for statement in (
                    () if setting("application_id") else _SCHEMA
                ):  # another may have been quicker
                    self._db.execute(statement)
        with self.transaction():
            if setting("application_id") != _APPLICATION_ID:
                raise GalleryError(f"{self.name}: not an irisfast gallery")
            if (version := setting("user_version")) != FORMAT_VERSION:
                raise GalleryError(
                    f"{self.name}: has format {version}; this irisfast reads format {FORMAT_VERSION}"
                )
            if self.path.stat().st_size % setting("page_size"):
                raise GalleryError(f"{self.name}: the gallery is cut off")
            [encoder] = self._db.execute("SELECT max(encoder) FROM about").fetchone()
            if encoder != ENCODER:
                raise GalleryError(
                    f"{self.name}: holds templates of encoder {encoder}, not of encoder {ENCODER}"
                )

    def _patiently(self, statement: str) -> sqlite3.Cursor:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return self._db.execute(statement)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(_SECONDS_BETWEEN_TRIES)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            causes = {
                sqlite3.SQLITE_NOTADB: "not an irisfast gallery",
                sqlite3.SQLITE_CORRUPT: "the gallery is damaged or cut off",
                sqlite3.SQLITE_BUSY: f"another process has held the gallery for {_PATIENCE_SECONDS} seconds",
            }
            cause = causes.get(getattr(error, "sqlite_errorcode", 0), error)
            raise GalleryError(f"{self.name}: {cause}") from error
        except OSError as error:
            raise GalleryError(f"{self.name}: {error.strerror}") from error


def _keep_private(path: Path) -> None:
    if os.name == "nt":
        import subprocess

        # Windows ignores the mode. S-1-3-4 stands for whoever owns the file.
        program = Path(os.environ["SYSTEMROOT"], "System32", "icacls.exe")
        subprocess.run(
            [program, path, "/inheritance:r", "/grant:r", "*S-1-3-4:F"], capture_output=True, check=False
        )
    elif path.stat().st_mode & 0o077:
        path.chmod(0o600)
