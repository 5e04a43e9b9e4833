"""The names in a results folder, and the one way in which its files are written."""

import os
from collections.abc import Iterable
from contextlib import suppress

from irisfast.errors import OutputError

FORMAT_VERSION = 1

MANIFEST, LEDGER, PARTIAL = "irisfast.json", "ledger.sqlite", ".partial"
RESULTS, REMOVED, REPORT = "results.csv", "removed.csv", "report.html"
MASKS, OVERLAYS, EXPORTS = "masks", "overlays", "exports"
OUTPUTS = (RESULTS, REMOVED, REPORT, MASKS, OVERLAYS, EXPORTS)
OWN_NAMES = frozenset({MANIFEST, LEDGER, f"{LEDGER}-wal", PARTIAL, *OUTPUTS})


def write_whole(folder: str, name: str, blocks: Iterable[bytes], *, durable: bool = False) -> None:
    """Write `name` in a results folder so that it appears complete or not at all.

    `durable` also guards against a power cut. The files of each image do without, for speed: the
    next run compares their sizes with the ledger.
    """
    partial, final = f"{folder}/{PARTIAL}/{os.urandom(8).hex()}", f"{folder}/{name}"
    try:
        with open(partial, "wb") as file:
            file.writelines(blocks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        try:
            os.replace(partial, final)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(final), exist_ok=True)
            os.replace(partial, final)
    except OSError as error:
        with suppress(OSError):
            os.unlink(partial)
        raise OutputError(f"cannot write {final}: {error.strerror}") from error


def delete(folder: str, name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(f"{folder}/{name}")
