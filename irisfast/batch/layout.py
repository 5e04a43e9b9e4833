"""The names in a results folder, and the one way in which its files are written."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from irisfast.errors import OutputError

FORMAT_VERSION = 2

MANIFEST, LEDGER, PARTIAL = "irisfast.json", "ledger.sqlite", ".irisfast-partial"
RESULTS, REMOVED, REPORT = "results.csv", "removed.csv", "report.html"
MASKS, OVERLAYS, EXPORTS = "masks", "overlays", "exports"
TREES = (MASKS, OVERLAYS, EXPORTS)
OUTPUTS = (RESULTS, REMOVED, REPORT, *TREES)
OWN_NAMES = frozenset({MANIFEST, LEDGER, f"{LEDGER}-wal", PARTIAL, *OUTPUTS})

START_AGAIN = "choose another --out, or delete that folder to start again"

# On Windows a file cannot be replaced while a virus scanner or a reader has it open.
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5) if os.name == "nt" else ()


def write_whole(folder: str, name: str, blocks: Iterable[bytes], *, durable: bool = False) -> None:
    """Write a file so that it appears complete or not at all.

    Args:
        folder: The results folder.
        name: The file's path inside it.
        blocks: The contents.
        durable: Also guard against a power cut. The files of each image do without, for speed: the
            next run finds those that were cut short.

    Raises:
        OutputError: The file cannot be written.
    """
    partial, final = f"{folder}/{PARTIAL}/{os.urandom(8).hex()}", f"{folder}/{name}"
    try:
        with open(partial, "wb", buffering=2**14) as file:
            file.writelines(blocks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        try:
            _replace(partial, final)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(final), exist_ok=True)
            _replace(partial, final)
    except OSError as error:
        with suppress(OSError):
            os.unlink(partial)
        hint = "; is it open in another program?" if _RENAME_PAUSES and os.path.exists(final) else ""
        raise OutputError(f"cannot write {final}: {error.strerror}{hint}") from error


def _replace(partial: str, final: str) -> None:
    for pause in _RENAME_PAUSES:
        with suppress(PermissionError):
            return os.replace(partial, final)
        time.sleep(pause)
    return os.replace(partial, final)


def delete(folder: str, name: str) -> None:
    """Delete a file of a results folder, if it is there."""
    with suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(f"{folder}/{name}")


def tree_of(product: str) -> str:
    """The folder that holds the files of a product: masks, overlays or an export format."""
    return product if product in TREES else f"{EXPORTS}/{product}"


def edited_copy(name: str, number: int | str) -> str:
    """Where a table or report goes that the user changed, to make way for the next one."""
    return name.replace(".", f".edited-{number}.")
