"""A results folder's record of each image, in SQLite: it survives a kill, and stays out of memory."""

import json
import os
import sqlite3
from collections.abc import Iterator
from typing import Any

from irisfast.batch import layout, table
from irisfast.batch.job import Outcome, Task
from irisfast.batch.manifest import Settings
from irisfast.batch.stamps import Files, Stamps

_PAGE_ROWS = 1024

_LOCK = """
-- The lock is held until the process ends, so a second run cannot start. With it, the write-ahead
-- log needs no shared memory, and so works on a network file system.
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA synchronous = OFF;  -- for the next line alone: a new ledger has nothing to lose
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA temp_store = FILE;
BEGIN EXCLUSIVE;
COMMIT;
"""

_FORMAT_1 = """
CREATE TABLE images (
    position INTEGER PRIMARY KEY,  -- in the table; a run moves its images to the end
    path BLOB NOT NULL UNIQUE,
    image_cell TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    size INTEGER, modified INTEGER, changed INTEGER, checksum INTEGER,
    removed INTEGER NOT NULL DEFAULT 0,  -- the image is no longer on disk
    to_make TEXT,  -- the products that this run must write, or NULL if the image is done
    status TEXT, cells TEXT, quality TEXT,  -- NULL while there is no row; a line for each eye
    files TEXT NOT NULL DEFAULT '[]'
)
"""
_ADDED_IN_FORMAT_2 = """
ALTER TABLE images ADD reason_code TEXT;
ALTER TABLE images ADD eyes INTEGER;
ALTER TABLE images ADD all_eyes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE images ADD limits TEXT;
ALTER TABLE images ADD made_by TEXT;
ALTER TABLE images ADD recipe INTEGER;
-- The products that the image had, until it has a result again.
ALTER TABLE images ADD owed TEXT NOT NULL DEFAULT '';
-- Set until a row of another version has been replaced, since its files may be already.
ALTER TABLE images ADD redo INTEGER NOT NULL DEFAULT 0;
CREATE INDEX cells ON images (image_cell);
-- Files that no row names any longer, to delete once results.csv does not either.
CREATE TABLE superseded (stamps TEXT NOT NULL);
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = 2
"""

_ROW_PARTS = "image_cell, cells, quality, coalesce(reason_code, ''), all_eyes, coalesce(eyes, ''), made_by"


class Ledger:
    """Opens and locks the ledger at `path`. A new one has no tables until `create`."""

    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path, timeout=0.5)
        self.db.row_factory = sqlite3.Row
        try:
            self.db.executescript(_LOCK)
        except sqlite3.Error:
            self.db.close()
            raise

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of a query's first row, or None if there is no row."""
        row = self.db.execute(query, parameters).fetchone()
        return row[0] if row else None

    def format(self) -> int | None:
        """The format of the tables: 0 if there are none, and None if they are another program's."""
        if self.value("SELECT 1 FROM pragma_table_info('images') WHERE name = 'folded_name'"):
            return int(self.value("PRAGMA user_version")) or 1
        return None if self.value("SELECT 1 FROM sqlite_master") else 0

    def create(self, *, from_format_1: bool = False) -> None:
        """Make the tables, or add to those of format 1, in a transaction that the caller ends."""
        self.db.execute("BEGIN")
        for statement in [_FORMAT_1] * (not from_format_1) + _ADDED_IN_FORMAT_2.split(";"):
            self.db.execute(statement)

    def sync(self) -> None:
        """Put what is committed on the disk itself, and empty the log."""
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def note(self, key: str) -> Any:
        """What `set_note` stored, or None."""
        return json.loads(self.value("SELECT value FROM notes WHERE key = ?", key) or "null")

    def set_note(self, key: str, value: object) -> None:
        """Store a fact about the whole folder."""
        self.db.execute("REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value)))

    def pages(self, condition: str, columns: str = "*") -> Iterator[sqlite3.Row]:
        """The images that meet `condition`, in order. The caller may change them meanwhile."""
        query = (
            f"SELECT position, {columns} FROM images WHERE position > ? AND {condition} ORDER BY 1 LIMIT ?"
        )
        position = 0
        while page := self.db.execute(query, (position, _PAGE_ROWS)).fetchall():
            yield from page
            position = page[-1][0]

    def tasks(self) -> Iterator[Task]:
        """The work that the plan left."""
        columns = "path, name, to_make, checksum, cells, files"
        for position, path, name, products, *earlier in self.pages("to_make IS NOT NULL", columns):
            yield Task(position, os.fsdecode(path), name, products.split(), *earlier)

    def record(self, outcomes: list[Outcome], settings: Settings) -> list[tuple[str, Outcome]]:
        """Store the outcomes, but for errors that would displace a result which still holds.

        Returns:
            Those errors, each after its image's cell.
        """
        setbacks, rows = [], []
        made = (settings.all_eyes, settings.limits, settings.made_by, settings.recipe)
        with self.db:
            for new in outcomes:
                old = self.db.execute(
                    "SELECT image_cell, status, checksum, redo, files FROM images WHERE position = ?",
                    (new.position,),
                ).fetchone()
                still_holds = new.checksum is None or (new.checksum == old["checksum"] and not old["redo"])
                if new.status == table.ERROR and old["status"] and still_holds:
                    self.db.execute("UPDATE images SET to_make = NULL WHERE position = ?", (new.position,))
                    setbacks.append((old["image_cell"], new))
                    continue
                if old["files"] not in ("[]", new.files):
                    self._supersede(json.loads(old["files"]), json.loads(new.files))
                rows.append((*new[1:-1], *made, new.status == table.OK, new.position))
            self.db.executemany(
                "UPDATE images SET (status, cells, checksum, quality, files, reason_code, eyes,"
                " all_eyes, limits, made_by, recipe) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?),"
                " to_make = NULL, redo = 0, owed = CASE WHEN ? THEN '' ELSE owed END WHERE position = ?",
                rows,
            )
        return setbacks

    def _supersede(self, old: Files, new: Files) -> None:
        in_use = {name for eye in new for stamps in eye.values() for name in stamps}
        for stamps in (stamps for eye in old for stamps in eye.values()):
            if unused := {name: stamp for name, stamp in stamps.items() if name not in in_use}:
                self.db.execute("INSERT INTO superseded VALUES (?)", (json.dumps(unused),))

    def take_superseded(self) -> Iterator[Stamps]:
        """The files that no row names any longer. They are struck off once all have been taken."""
        with self.db:
            yield from (json.loads(text) for [text] in self.db.execute("SELECT stamps FROM superseded"))
            self.db.execute("DELETE FROM superseded")

    def count(self, condition: str = "1") -> int:
        """How many images meet `condition`."""
        return int(self.value(f"SELECT count(*) FROM images WHERE {condition}"))

    def counts(self) -> dict[str, int]:
        """The rows of each status, the images that are `left` to do, and the rows `removed` from disk."""
        rows = "CASE WHEN all_eyes AND status = 'ok' THEN eyes ELSE 1 END"
        sums = [
            f"sum((status = '{s}' AND NOT removed) * {rows}) AS {s}"
            for s in (table.OK, table.NO_IRIS, table.ERROR)
        ]
        others = f'count(to_make) AS "left", sum((removed AND status IS NOT NULL) * {rows}) AS removed'
        row = self.db.execute(f"SELECT {', '.join(sums)}, {others} FROM images").fetchone()
        return {name: count or 0 for name, count in dict(row).items()}

    def rows(self, condition: str = "status IS NOT NULL") -> Iterator[dict[str, Any]]:
        """The rows of results.csv by column name, each with its image's `path`, `checksum` and `recipe`."""
        names = table.columns(with_quality=True)
        pages = self.pages(f"NOT removed AND {condition}", f"path, checksum, recipe, {_ROW_PARTS}")
        for _, path, checksum, recipe, *parts in pages:
            for row in table.parsed(_lines(True, *parts), names):
                yield dict(row, path=os.fsdecode(path), checksum=checksum, recipe=recipe)

    def text(self, name: str, *, with_quality: bool) -> Iterator[bytes]:
        """The text of results.csv or removed.csv, in blocks."""
        yield ",".join(table.columns(with_quality)).encode() + b"\n"
        rows = self.db.execute(
            f"SELECT {_ROW_PARTS} FROM images WHERE status IS NOT NULL AND removed = ? ORDER BY position",
            (name == layout.REMOVED,),
        )
        while page := rows.fetchmany(_PAGE_ROWS):
            yield "".join([_lines(with_quality, *parts) for parts in page]).encode()


def _lines(
    with_quality: bool,
    image: str,
    cells: str,
    quality: str | None,
    reason_code: str,
    all_eyes: int,
    eyes: int | str,
    made_by: str,
) -> str:
    """The lines of one image."""
    text, measures = "", quality.split("\n") if quality else None
    for index, line in enumerate(cells.split("\n")):
        if with_quality:
            line += f",{measures[index] if measures else table.UNMEASURED_CELLS}"
        text += f"{image},{line},{reason_code},{index + 1 if all_eyes and eyes else ''},{eyes},{made_by}\n"
    return text
