"""Erases every trace of some images from a results folder."""

import glob
import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from irisfast.batch import layout, table
from irisfast.batch.folder import ResultsFolder
from irisfast.batch.inputs import Search
from irisfast.batch.manifest import Manifest, write_manifest
from irisfast.batch.names import folded, name_in
from irisfast.batch.plan import is_gone
from irisfast.batch.stamps import stamp_on_disk

_BY_PLACE = "SELECT images.* FROM places JOIN images USING (position) WHERE"
_EXPORT_SUFFIX = re.compile(r"_[a-z]+$")
_BETWEEN_CELLS = re.compile(rb'[,;"\t\r\n]')


def find_rows(folder: ResultsFolder, inputs: Iterable[str]) -> tuple[list[sqlite3.Row], list[str]]:
    """The ledger's images that `inputs` stand for, and the inputs that stand for none.

    An input is an image or a folder, on disk or no longer, or a path as the table shows it. An image
    also stands for the rows that it left behind when it was moved.
    """
    db, real_folder = folder.ledger.db, lru_cache(os.path.realpath)
    db.execute("CREATE TEMP TABLE places (position, path, tail, size, checksum)")
    # By where each path leads now: format 1 has rows for an image by way of each link to its folder.
    db.executemany(
        "INSERT INTO places VALUES (?, ?, ?, ?, ?)",
        (
            (position, os.path.join(real_folder(parent), last), _tail(path), *contents)
            for position, path, *contents in folder.ledger.pages("1", "path, size, checksum")
            for parent, last in [os.path.split(path)]
        ),
    )
    db.execute("CREATE INDEX temp.by_path ON places (path)")
    db.execute("CREATE INDEX temp.by_contents ON places (size, checksum, tail)")
    db.commit()
    found, unknown = {}, []
    for given in inputs:
        rows = [*_at_path(db, given)]
        if not rows and not os.path.lexists(given):
            rows = [*_shown_as(db, given)]
        rows += _left_behind(db, given, rows)
        found.update({row["position"]: row for row in rows})
        if not rows:
            unknown.append(given)
    return [*found.values()], unknown


def _at_path(db: sqlite3.Connection, given: str) -> Iterator[sqlite3.Row]:
    query = f"{_BY_PLACE} places.path BETWEEN ? AND ?"
    inside = os.fsencode(os.path.join(os.path.realpath(given), ""))
    yield from db.execute(query, (inside, inside + b"\xff\xff"))
    for path in {os.fsencode(image.path) for image in Search([given])}:
        yield from db.execute(query, (path, path))


def _shown_as(db: sqlite3.Connection, given: str) -> Iterator[sqlite3.Row]:
    yield from db.execute("SELECT * FROM images WHERE image_cell = ?", (table.image_cell(given),))


def _left_behind(db: sqlite3.Connection, given: str, rows: list[sqlite3.Row]) -> list[sqlite3.Row]:
    """Rows of the same pictures at paths where there is no image any longer."""
    pictures = {(row["size"], row["checksum"], row["path"], row["modified"]) for row in rows}
    for image in Search([given]):
        if stamp := stamp_on_disk(image.path):
            pictures.add((stamp[0], stamp[1], os.fsencode(image.path), image.modified))
    alike, found = f"{_BY_PLACE} places.size = ? AND places.checksum IS ?", []
    for size, checksum, path, modified in pictures:
        if checksum is not None:
            # A checksum is short, so the date or the file's name must agree too.
            found += [
                row
                for row in db.execute(alike, (size, checksum))
                if row["modified"] == modified or os.path.basename(row["path"]) == os.path.basename(path)
            ]
        # A run that was killed has left no checksum, and no row by which the user could know of it.
        found += db.execute(f"{alike} AND tail = ? AND status IS NULL", (size, None, _tail(path)))
    return [row for row in found if is_gone(row["path"])]


def _tail(path: bytes) -> bytes:
    """The names of a file and of its folder."""
    return b"/".join(path.split(os.fsencode(os.sep))[-2:])


def erase(folder: ResultsFolder, rows: list[sqlite3.Row]) -> int:
    """Delete the files and rows of these images, and the report, and return the number of their files.

    The rows go last, so the same call finishes the work of one that was killed.
    """
    ledger, deleted = folder.ledger, 0
    if rows:
        deleted = _delete_files(folder, rows)
        for name in layout.REPORT, *_edited_copies(folder, layout.REPORT):
            layout.delete(folder.path, name)
        for name in layout.RESULTS, layout.REMOVED:
            if not folder.wrote(name):
                _drop_lines(folder, name, rows)
            for copy in _edited_copies(folder, name):
                _drop_lines(folder, copy, rows)
        manifest = Manifest(folder.settings, ledger.count() - len(rows))
        write_manifest(folder.path, manifest, ledger.counts(), finished=False)
        with ledger.db:
            ledger.db.executemany(
                "DELETE FROM images WHERE position = ?", [(row["position"],) for row in rows]
            )
    folder.publish()
    # Deleted rows stay in the ledger's free pages and its log until both are written afresh.
    ledger.db.execute("VACUUM")
    ledger.sync()
    return deleted


def _delete_files(folder: ResultsFolder, rows: list[sqlite3.Row]) -> int:
    """By name and not from the ledger, which knows nothing of edited copies or of a killed run's files."""
    by_parent = defaultdict(set)
    for row in rows:
        by_parent[row["name"].rpartition("/")[0]].add(row["folded_name"])
    exports = [f"{layout.EXPORTS}/{name}" for name in _listed(f"{folder.path}/{layout.EXPORTS}")]
    deleted = 0
    for tree in layout.MASKS, layout.OVERLAYS, *exports:
        for parent, names in by_parent.items():
            for file in _listed(f"{folder.path}/{tree}/{parent}"):
                stem = os.path.splitext(name := f"{parent}/{file}".lstrip("/"))[0]
                stem = folded(_EXPORT_SUFFIX.sub("", stem) if tree in exports else stem)
                if stem not in names and name_in(stem) in names:
                    is_another = folder.ledger.value("SELECT 1 FROM images WHERE folded_name = ?", stem)
                    stem = stem if is_another else name_in(stem)
                if stem in names and not os.path.isdir(f"{folder.path}/{tree}/{name}"):
                    layout.delete(folder.path, f"{tree}/{name}")
                    deleted += 1
        for parent in by_parent:  # a folder is often named after its person
            while parent:
                with suppress(OSError):
                    os.rmdir(f"{folder.path}/{tree}/{parent}")
                parent = parent.rpartition("/")[0]
    return deleted


def _listed(path: str) -> list[str]:
    try:
        return os.listdir(path)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _edited_copies(folder: ResultsFolder, name: str) -> list[str]:
    return glob.glob(layout.edited_copy(name, "*"), root_dir=folder.path)


def _drop_lines(folder: ResultsFolder, name: str, rows: list[sqlite3.Row]) -> None:
    """A table that the user edited may be in any dialect, so lines go by a cell that names an image."""
    shown = {table.parsed(row["image_cell"], ["image"])[0]["image"] for row in rows}
    masks = {f"{layout.MASKS}/{row['name']}.png" for row in rows}
    texts = shown | masks | {os.fsdecode(row["path"]) for row in rows}
    spellings = {
        text.replace('"', '""').encode(encoding, "replace")
        for text in texts
        for encoding in ("utf-8", "cp1252")
    }
    in_pieces = [text for text in spellings if _BETWEEN_CELLS.search(text)]
    with suppress(FileNotFoundError):
        with open(f"{folder.path}/{name}", "rb") as file:
            kept = [
                line
                for line in file
                if spellings.isdisjoint(_BETWEEN_CELLS.split(line)) and not any(t in line for t in in_pieces)
            ]
        layout.write_whole(folder.path, name, kept, durable=True)
