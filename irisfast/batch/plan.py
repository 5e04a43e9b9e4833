"""Compares the images found with the ledger, and marks what is left to do."""

import itertools
import json
import os
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from irisfast.batch import table
from irisfast.batch.inputs import Found, Search
from irisfast.batch.job import Files, checksum_of
from irisfast.batch.ledger import Ledger

# File systems allow 255 bytes in a name; the rest is for a number and a product's suffix.
_LONGEST_NAME = 200
# Names that Windows or a FAT drive refuses, or at which a spreadsheet would split the cell.
_UNSAFE = re.compile(r'[\x00-\x1f\ud800-\udfff<>:"\\|?*;]')


@dataclass
class Plan:
    """Brings the ledger up to date for a run that wants `products`, without committing."""

    ledger: Ledger
    folder: str
    products: list[str]
    with_quality: bool
    images: int = 0
    to_do: int = 0
    alters_rows: bool = False

    def make(self, search: Search) -> None:
        db = self.ledger.db
        [last] = db.execute("SELECT coalesce(max(position), 0) FROM images").fetchone()
        for position, image in enumerate(self._sorted(search), last + 1):
            self.images += 1
            self._place(position, image, search.base or "")
        for row in self.ledger.pages(f"position <= {last}"):
            self._review_unseen(row)

    def _sorted(self, search: Search) -> Iterator[Found]:
        """Each image once, by input and then by path. SQLite sorts them on disk."""
        db = self.ledger.db
        db.execute("CREATE TEMP TABLE found (number, path, given, tree, size, modified, changed, problem)")
        rows = ((f[0], os.fsencode(f[1]), os.fsencode(f[2]), os.fsencode(f[3]), *f[4:]) for f in search)
        db.executemany("INSERT INTO found VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        first_of_each = "SELECT min(number), path, given, tree, size, modified, changed, problem FROM found"
        for number, path, given, tree, *rest in db.execute(f"{first_of_each} GROUP BY path ORDER BY 1, 2"):
            yield Found(number, os.fsdecode(path), os.fsdecode(given), os.fsdecode(tree), *rest)

    def _place(self, position: int, image: Found, base: str) -> None:
        db, path = self.ledger.db, os.fsencode(image.path)
        row = db.execute("SELECT * FROM images WHERE path = ?", (path,)).fetchone()
        name = ""
        if row is None:
            name, row = self._choose_name(image, base)
        to_make = self._left_to_make(row, image) if row else self.products
        values = (position, path, table.image_cell(image.given), image.size, image.modified, image.changed)
        work = None if to_make is None or image.problem else " ".join(to_make)
        columns = "position, path, image_cell, size, modified, changed, to_make"
        if row:
            self.alters_rows |= bool(row["removed"])
            db.execute(
                f"UPDATE images SET ({columns}, removed) = (?, ?, ?, ?, ?, ?, ?, 0) WHERE position = ?",
                (*values, work, row["position"]),
            )
        else:
            db.execute(
                f"INSERT INTO images ({columns}, name, folded_name) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*values, work, name, _folded(name)),
            )
        if image.problem:
            db.execute(
                "UPDATE images SET status = ?, cells = ? WHERE position = ?",
                (table.ERROR, table.failed_cells(table.ERROR, image.problem), position),
            )
        self.to_do += work is not None
        self.alters_rows |= to_make is not None

    def _choose_name(self, image: Found, base: str) -> tuple[str, sqlite3.Row | None]:
        """A name that no other image has, or the row of this very image from before it was moved."""
        for name in _names(image.tree.removeprefix(base), image.path):
            query = "SELECT * FROM images WHERE folded_name = ?"
            holder = self.ledger.db.execute(query, (_folded(name),)).fetchone()
            if holder is None or (_is_gone(holder) and _is_unchanged(holder, image)):
                return name, holder
        raise AssertionError("the names never run out")

    def _left_to_make(self, row: sqlite3.Row, image: Found) -> list[str] | None:
        """The products to write, or None if the image need not even be read."""
        # Errors are tried again, since a permission or a network drive may have been put right.
        if row["status"] in (None, table.ERROR) or not _is_unchanged(row, image):
            self.ledger.forget_result(row["position"])
            return self.products
        if row["status"] == table.NO_IRIS:
            return None
        files: Files = json.loads(row["files"])
        lacking = [name for name in self.products if name not in files or not self._are_whole(files[name])]
        return lacking if lacking or (self.with_quality and row["quality"] is None) else None

    def _are_whole(self, files: dict[str, int]) -> bool:
        try:
            return all(os.stat(f"{self.folder}/{name}").st_size == size for name, size in files.items())
        except OSError:
            return False

    def _review_unseen(self, row: sqlite3.Row) -> None:
        """An image of an earlier run keeps its row, in removed.csv if it has left the disk."""
        db, position = self.ledger.db, row["position"]
        if row["status"] is None or (row["status"] == table.ERROR and not os.path.isfile(row["path"])):
            # With no result there is nothing to keep. Its name stays taken: it may have files.
            self.alters_rows |= row["status"] is not None
            db.execute("UPDATE images SET status = NULL, to_make = NULL WHERE position = ?", (position,))
        elif (gone := _is_gone(row)) != row["removed"] or row["to_make"] is not None:
            self.alters_rows = True
            db.execute("UPDATE images SET removed = ?, to_make = NULL WHERE position = ?", (gone, position))


def _is_gone(row: sqlite3.Row) -> bool:
    try:
        os.stat(row["path"])
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_unchanged(row: sqlite3.Row, image: Found) -> bool:
    if image.size is None or (row["size"], row["modified"]) != (image.size, image.modified):
        return False
    # BMP files unpacked from one archive share a size and a date, so swapping two changes neither.
    # It does move the status-change time, as does a chmod: then the contents decide.
    try:
        return bool(row["changed"] == image.changed or row["checksum"] == checksum_of(image.path))
    except OSError:
        return False


def _names(relative: str, path: str) -> Iterator[str]:
    """The image's place in the tree without its extension, then with it, then with a mark of its path."""
    parts = [_UNSAFE.sub("_", part) for part in relative.split(os.sep) if part] or ["_"]
    name = "/".join(part.encode()[:_LONGEST_NAME].decode(errors="ignore") for part in parts)
    yield os.path.splitext(name)[0]
    yield name
    # Counting up from 1 would take quadratic time when each day's folder repeats the same names.
    yield from (f"{name}~{mark:08x}" for mark in itertools.count(zlib.crc32(os.fsencode(path))))


def _folded(name: str) -> str:
    """Names that macOS or Windows takes for the same file fold to the same text."""
    return unicodedata.normalize("NFC", name).casefold()
