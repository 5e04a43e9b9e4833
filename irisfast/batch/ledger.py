"""A results folder's record of each image, in SQLite: it survives a kill, and stays out of memory."""

import csv
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator

from irisfast.batch import table
from irisfast.batch.job import Files, Outcome, Task

_PAGE_ROWS = 1024

_SCHEMA = """
-- The lock is held until the process ends, so a second run cannot start. With it, the write-ahead
-- log needs no shared memory, and so works on a network file system.
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA synchronous = OFF;  -- for the next line alone: a new ledger has nothing to lose
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA temp_store = FILE;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS images (
    position INTEGER PRIMARY KEY,  -- in the table; a run moves its images to the end
    path BLOB NOT NULL UNIQUE,
    image_cell TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    size INTEGER, modified INTEGER, changed INTEGER, checksum INTEGER,
    removed INTEGER NOT NULL DEFAULT 0,  -- the image is no longer on disk
    to_make TEXT,  -- the products that this run must write, or NULL if the image is done
    status TEXT, cells TEXT, quality TEXT,  -- NULL while there is no row
    files TEXT NOT NULL DEFAULT '{}'
);
-- Files of outdated rows, to delete once results.csv no longer names them.
CREATE TABLE IF NOT EXISTS outdated (name TEXT NOT NULL);
COMMIT;
"""


class Ledger:
    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path, timeout=0.5)
        self.db.row_factory = sqlite3.Row
        try:
            self.db.executescript(_SCHEMA)
        except sqlite3.Error:
            self.db.close()
            raise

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
        for position, path, name, products in self.pages("to_make IS NOT NULL", "path, name, to_make"):
            yield Task(position, os.fsdecode(path), name, products.split())

    def record(self, outcomes: list[Outcome]) -> None:
        with self.db:
            for outcome in outcomes:
                if outcome.status != table.OK:
                    self.forget_result(outcome.position)
            self.db.executemany(
                "UPDATE images SET to_make = NULL, status = ?, cells = ?, quality = ?, checksum = ?,"
                " files = json_patch(files, ?) WHERE position = ?",
                [
                    (o.status, o.cells, o.quality, o.checksum, json.dumps(o.files), o.position)
                    for o in outcomes
                ],
            )

    def forget_result(self, position: int) -> None:
        """Drops the image's row from the table, and marks its files for deletion."""
        [text] = self.db.execute("SELECT files FROM images WHERE position = ?", (position,)).fetchone()
        files: Files = json.loads(text)
        self.db.executemany(
            "INSERT INTO outdated VALUES (?)", [(n,) for each in files.values() for n in each]
        )
        self.db.execute(
            "UPDATE images SET status = NULL, cells = NULL, quality = NULL, files = '{}' WHERE position = ?",
            (position,),
        )

    def take_outdated(self) -> Iterator[str]:
        with self.db:
            yield from (name for [name] in self.db.execute("SELECT name FROM outdated"))
            self.db.execute("DELETE FROM outdated")

    def counts(self) -> dict[str, int]:
        """The rows of each status, the images that are `left` to do, and those `removed` from disk."""
        statuses = [
            f"sum(status = '{s}' AND NOT removed) AS {s}" for s in (table.OK, table.NO_IRIS, table.ERROR)
        ]
        others = 'count(to_make) AS "left", sum(removed AND status IS NOT NULL) AS removed'
        row = self.db.execute(f"SELECT {', '.join(statuses)}, {others} FROM images").fetchone()
        return {name: count or 0 for name, count in dict(row).items()}

    def rows(self, condition: str = "status IS NOT NULL") -> Iterator[dict[str, str]]:
        """The rows of results.csv by column name, each with the image's absolute `path`."""
        text = "image_cell || ',' || cells || coalesce(',' || quality, '')"
        for _, path, line in self.pages(f"NOT removed AND {condition}", f"path, {text}"):
            cells = zip(table.COLUMNS + table.QUALITY_COLUMNS, next(csv.reader([line])), strict=False)
            yield dict(cells, path=os.fsdecode(path))

    def lines(self, *, with_quality: bool, removed: bool = False) -> Iterable[bytes]:
        """The text of a table, in blocks."""
        columns = table.COLUMNS + (table.QUALITY_COLUMNS if with_quality else [])
        yield ",".join(columns).encode() + b"\n"
        blank = "," * (len(table.QUALITY_COLUMNS) - 1)
        quality = f"|| ',' || coalesce(quality, '{blank}')" if with_quality else ""
        rows = self.db.execute(
            f"SELECT CAST(image_cell || ',' || cells {quality} || char(10) AS BLOB) FROM images"
            " WHERE status IS NOT NULL AND removed = ? ORDER BY position",
            (removed,),
        )
        while page := rows.fetchmany(_PAGE_ROWS):
            yield b"".join([line for [line] in page])
