"""Brings the ledger of a folder in format 1 to the present format. No result and no image's file changes."""

import os
import re
import zlib
from contextlib import suppress
from functools import lru_cache

from irisfast.batch import layout, table
from irisfast.batch.ledger import Ledger
from irisfast.batch.manifest import Settings
from irisfast.batch.names import folded, with_safe_folders
from irisfast.batch.stamps import stamp_on_disk

_PARTIAL, _PARTIAL_FILE = ".partial", re.compile(r"[0-9a-f]{16}")
_REPORT_MARK, _REPORT_HEAD_BYTES = b'<meta name="irisfast-format-version"', 1024


def upgrade(folder: str, ledger: Ledger, made: Settings) -> None:
    """Upgrade in one transaction. `made` is what the folder's manifest says made all of its rows."""
    _sweep_partial(folder)
    with ledger.db as db:
        ledger.create(from_format_1=True)
        _stamp_tables(folder, ledger, with_quality=made.limits is not None)
        added = "," * (len(table.QUALITY_COLUMNS) - len(table.FORMAT_1_QUALITY_COLUMNS))
        db.execute(
            "UPDATE images SET made_by = ?, recipe = ?, quality = quality || ?,"
            " files = CASE files WHEN '{}' THEN '[]' ELSE '[' || files || ']' END",
            (made.made_by, made.recipe, f"{added}irisfast {made.made_with['version']}"),
        )
        if made.limits:  # these rows were published with empty cells, and their status says why
            db.execute(
                "UPDATE images SET quality = ? WHERE status = ?",
                ("," * (len(table.QUALITY_COLUMNS) - 1), table.NO_IRIS),
            )
        db.execute("DROP TABLE outdated")
        _mend_names(ledger)


def _sweep_partial(folder: str) -> None:
    """What a killed run left half written. Anything else there is the user's."""
    with suppress(OSError):
        for name in filter(_PARTIAL_FILE.fullmatch, os.listdir(f"{folder}/{_PARTIAL}")):
            os.unlink(f"{folder}/{_PARTIAL}/{name}")
            with suppress(OSError):
                os.rmdir(f"{folder}/{_PARTIAL}")


def _stamp_tables(folder: str, ledger: Ledger, *, with_quality: bool) -> None:
    """Note the tables as format 1 wrote them, so that one which the user has edited is kept."""
    header = ",".join(table.COLUMNS + table.FORMAT_1_QUALITY_COLUMNS * with_quality).encode() + b"\n"
    blank = "," * (len(table.FORMAT_1_QUALITY_COLUMNS) - 1)
    quality = f"|| ',' || coalesce(quality, '{blank}')" if with_quality else ""
    for name in layout.RESULTS, layout.REMOVED:
        size, checksum = len(header), zlib.crc32(header)
        for _, line in ledger.pages(
            f"status IS NOT NULL AND removed = {name == layout.REMOVED:d}",
            f"CAST(image_cell || ',' || cells {quality} || char(10) AS BLOB)",
        ):
            size, checksum = size + len(line), zlib.crc32(line, checksum)
        ledger.set_note(name, [[size, checksum]])
    with suppress(OSError), open(report := f"{folder}/{layout.REPORT}", "rb") as file:
        if _REPORT_MARK in file.read(_REPORT_HEAD_BYTES):
            ledger.set_note(layout.REPORT, [stamp_on_disk(report)])


def _mend_names(ledger: Ledger) -> None:
    """Format 1 left links in paths, let two images share a cell, and could name a folder as a mask."""
    real_folder = lru_cache(os.path.realpath)
    for position, path, cell, name, files in ledger.pages("1", "path, image_cell, name, files"):
        parent, last = os.path.split(path)
        changes: list[dict[str, str | bytes]] = []
        if (real := os.path.join(real_folder(parent), last)) != path:
            changes.append({"path": real})
        if ledger.value("SELECT 1 FROM images WHERE image_cell = ? AND position < ?", cell, position):
            changes.append({"image_cell": table.image_cell(os.fsdecode(path))})
        if files == "[]" and (safe := with_safe_folders(name)) != name:
            changes.append({"name": safe, "folded_name": folded(safe)})
        for change in changes:
            ledger.db.execute(
                f"UPDATE OR IGNORE images SET {', '.join(f'{column} = ?' for column in change)}"
                " WHERE position = ?",
                (*change.values(), position),
            )
