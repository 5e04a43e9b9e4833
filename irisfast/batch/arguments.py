"""Reads the INPUT arguments of a command, and the list of paths on standard input that `-` stands for."""

import os
import sys
from collections.abc import Iterator, Sequence

from irisfast.errors import ArgumentError

_STDIN = "-"
_QUOTES = "\"'"


def read_inputs(arguments: Sequence[str], *, must_exist: bool = True) -> Iterator[str]:
    """The paths that a command was given. The arguments are checked at once, and the list is read lazily.

    Args:
        arguments: Files, folders, or `-` for standard input, which is also read if there are none.
        must_exist: Whether an argument that is not on disk is refused. A listed path never is.

    Returns:
        Each path as the user wrote it, without the quotes of a list.

    Raises:
        ArgumentError: An argument is missing, there is no input, or standard input is not a list.
    """
    if not arguments and sys.stdin.isatty():
        raise ArgumentError("give an image or a folder, or a list of paths on standard input")
    for given in arguments:
        if must_exist and given != _STDIN and not os.path.lexists(given):
            raise ArgumentError(f"{given}: no such file or folder")
    return (path for given in arguments or [_STDIN] for path in (_listed() if given == _STDIN else [given]))


def _listed() -> Iterator[str]:
    for block in sys.stdin.buffer:
        if b"\0" in block:
            raise ArgumentError("standard input must be UTF-8 text with one path on each line")
        for line in block.splitlines():
            if (path := os.fsdecode(line).removeprefix("\ufeff")).strip():
                yield _unquoted(path)


def _unquoted(line: str) -> str:
    """Explorer's "Copy as path", spreadsheets and `ls` put quotes around a path. A file of that name wins."""
    path = line.strip()
    if len(path) > 2 and path[0] == path[-1] and path[0] in _QUOTES:
        path = path[1:-1].replace('""', '"') if path[0] == '"' else path[1:-1].replace("'\\''", "'")
    return line if path != line and os.path.lexists(line) else path
