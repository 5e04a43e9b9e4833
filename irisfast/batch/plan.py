"""Compares the images found with the ledger, and marks what is left to do."""

import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from irisfast.batch import layout, table
from irisfast.batch.inputs import Found, Search
from irisfast.batch.ledger import Ledger
from irisfast.batch.manifest import Settings
from irisfast.batch.names import folded, names_for
from irisfast.batch.stamps import Files, is_lost, stamp_on_disk

_ANSWERS = (table.OK, table.NO_IRIS)


@dataclass
class Plan:
    """Brings the ledger up to date for a run, without committing.

    Attributes:
        products: What each image of this run must have.
        redo: Whether rows of another version or model are made again.
        images: How many images the inputs hold.
        to_do: How many of them need work.
        unreachable: How many have a result but cannot be read now. They keep it.
        alters_rows: Whether the table has changed, or is about to.
    """

    ledger: Ledger
    folder: str
    settings: Settings
    products: list[str]
    redo: bool
    images: int = 0
    to_do: int = 0
    unreachable: int = 0
    alters_rows: bool = False

    def make(self, search: Search) -> None:
        """Place each image of `search`, then review those of earlier runs that it did not hold."""
        last = self.ledger.value("SELECT coalesce(max(position), 0) FROM images")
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
        for number, path, given, tree, *rest in db.execute(f"{first_of_each} GROUP BY path ORDER BY 1, 4"):
            yield Found(number, os.fsdecode(path), os.fsdecode(given), os.fsdecode(tree), *rest)

    def _place(self, position: int, image: Found, base: str) -> None:
        db, path = self.ledger.db, os.fsencode(image.path)
        row = db.execute("SELECT * FROM images WHERE path = ?", (path,)).fetchone()
        name = ""
        if row is None:
            name, row = self._choose_name(image, base)
        cell = self._choose_cell(image, row)
        status = (image.size, image.modified, image.changed)
        if row is None:
            work = self._work(image, self.products)
            db.execute(
                "INSERT INTO images (position, path, image_cell, size, modified, changed, to_make,"
                " name, folded_name, files) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '[]')",
                (position, path, cell, *status, work, name, folded(name)),
            )
        else:
            same = _is_unchanged(row, image) if row["status"] in _ANSWERS else False
            if same is None:
                self.unreachable += 1
                work, status = None, (row["size"], row["modified"], row["changed"])
            else:
                work = self._work(image, self._left_to_make(row) if same else self._withdraw(row))
            self.alters_rows |= bool(row["removed"]) or cell != row["image_cell"]
            db.execute(
                "UPDATE images SET (position, path, image_cell, size, modified, changed, to_make, removed)"
                " = (?, ?, ?, ?, ?, ?, ?, 0) WHERE position = ?",
                (position, path, cell, *status, work, row["position"]),
            )
        if image.problem:
            db.execute(
                "UPDATE images SET status = ?, cells = ?, made_by = ? WHERE position = ? AND status IS NULL",
                (
                    table.ERROR,
                    table.failed_cells(table.ERROR, image.problem),
                    self.settings.made_by,
                    position,
                ),
            )

    def _work(self, image: Found, products: list[str] | None) -> str | None:
        self.alters_rows |= products is not None
        if products is None or image.problem:
            return None
        self.to_do += 1
        return " ".join(products)

    def _choose_name(self, image: Found, base: str) -> tuple[str, sqlite3.Row | None]:
        """A name that no other image has, or the row of this very image from before it was moved."""
        for name in names_for(image.tree.removeprefix(base), image.path, self.folder):
            query = "SELECT * FROM images WHERE folded_name = ?"
            holder = self.ledger.db.execute(query, (folded(name),)).fetchone()
            if holder is None or (is_gone(holder["path"]) and _is_unchanged(holder, image)):
                return name, holder
        raise AssertionError("the names never run out")

    def _choose_cell(self, image: Found, row: sqlite3.Row | None) -> str:
        """The path as given, unless that already stands for another image, as from another directory."""
        cell = table.image_cell(image.given)
        holders = "SELECT position, path FROM images WHERE image_cell = ?"
        if (row and cell == row["image_cell"]) or not self.ledger.value(holders, cell):
            return cell
        cell = table.image_cell(image.path)
        # Another row can have this image's own path only by way of a link that has since changed.
        for position, path in self.ledger.db.execute(holders, (cell,)).fetchall():
            if not row or position != row["position"]:
                self.ledger.db.execute(
                    "UPDATE images SET image_cell = ? WHERE position = ?",
                    (table.image_cell(os.fsdecode(path)), position),
                )
        return cell

    def _withdraw(self, row: sqlite3.Row) -> list[str]:
        """Drop the row of an image that changed or failed, and return the products to make.

        Its files stay until the new ones are there.
        """
        had = self._products_of(row)
        self.ledger.db.execute(
            "UPDATE images SET (status, cells, quality, checksum, reason_code, eyes, owed)"
            " = (NULL, NULL, NULL, NULL, NULL, NULL, ?) WHERE position = ?",
            (" ".join(had), row["position"]),
        )
        return [*dict.fromkeys(self.products + had)]

    def _left_to_make(self, row: sqlite3.Row) -> list[str] | None:
        """The products to write for an image that has not changed, or None if it need not even be read."""
        settings, files = self.settings, json.loads(row["files"])
        if row["recipe"] != settings.recipe:
            # Files added by this version would not be those of the row, so it is all or nothing.
            if not (self.redo or row["redo"] or self._lacks(files, [layout.MASKS])):
                return None
            self.ledger.db.execute("UPDATE images SET redo = 1 WHERE position = ?", (row["position"],))
        elif (
            row["all_eyes"] == settings.all_eyes
            and (row["status"] == table.NO_IRIS or row["limits"] == settings.limits)
            and not self._lacks(files, self.products)
        ):
            return None
        return [*dict.fromkeys(self.products + self._products_of(row))]

    def _lacks(self, files: Files, products: list[str]) -> bool:
        return any(
            product not in eye or any(is_lost(self.folder, *each) for each in eye[product].items())
            for eye in files
            for product in products
        )

    def _products_of(self, row: sqlite3.Row) -> list[str]:
        """The products that an image has. One whose files the user deleted is not brought back unasked."""
        on_disk = (
            product
            for eye in json.loads(row["files"])
            for product, stamps in eye.items()
            if any(os.path.lexists(f"{self.folder}/{name}") for name in stamps)
        )
        return [*dict.fromkeys([*row["owed"].split(), *on_disk])]

    def _review_unseen(self, row: sqlite3.Row) -> None:
        """An image of an earlier run keeps its row, in removed.csv if it has left the disk."""
        db, position = self.ledger.db, row["position"]
        if row["status"] is None or (row["status"] == table.ERROR and not os.path.isfile(row["path"])):
            # With no result there is nothing to keep. Its name stays taken: it may have files.
            self.alters_rows |= row["status"] is not None
            db.execute("UPDATE images SET status = NULL, to_make = NULL WHERE position = ?", (position,))
        elif (gone := is_gone(row["path"])) != row["removed"] or row["to_make"] is not None:
            self.alters_rows = True
            db.execute("UPDATE images SET removed = ?, to_make = NULL WHERE position = ?", (gone, position))


def is_gone(path: bytes) -> bool:
    """Whether there is nothing at `path`. A folder that may not be entered does not tell."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _is_unchanged(row: sqlite3.Row, image: Found) -> bool | None:
    """Whether the image has the contents that the row was made from, or None if it cannot be read."""
    if image.size is None:
        return None
    # BMP files unpacked from one archive share a size and a date, so swapping two changes neither.
    # It does move the status-change time, as do touch and chmod: then the contents decide.
    if (row["size"], row["modified"], row["changed"]) == (image.size, image.modified, image.changed):
        return True
    stamp = stamp_on_disk(image.path)
    return None if stamp is None else stamp == [row["size"], row["checksum"]]
