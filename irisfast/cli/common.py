"""What the commands share: options, progress bars, and errors as one line."""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click

from irisfast.batch.process import prepare_process
from irisfast.errors import IrisfastError

Item = TypeVar("Item")

EXIT_FAILED_ROWS, EXIT_WRONG_CALL, EXIT_INTERRUPTED = 1, 2, 130

model_option = click.option("--model", metavar="FILE", help="A model from `irisfast train`, or `rendered`.")
mask_kind_option = click.option(
    "--mask-kind",
    default="usable",
    show_default=True,
    metavar="KIND",
    help="What white means in a set that does not say: usable, visible, visible+pupil or pupil.",
)


class Failure(click.ClickException):
    exit_code = EXIT_WRONG_CALL


class Commands(click.Group):
    """Shows an expected failure as one line, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        prepare_process()
        # On Windows, a log file or a pipe gets a code page that cannot spell every file's name.
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except IrisfastError as error:
            raise Failure(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            place = error.filename2 or error.filename
            raise Failure(f"{os.fsdecode(place)}: {error.strerror}" if place else str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(EXIT_INTERRUPTED)


@contextmanager
def needs_extra(extra: str, module: str, purpose: str) -> Iterator[None]:
    """Turns the failure to import `module` into advice."""
    try:
        yield
    except ImportError as error:
        causes = (error, error.__cause__)
        if not any((getattr(cause, "name", None) or "").partition(".")[0] == module for cause in causes):
            raise
        raise Failure(
            f"{purpose} needs the '{extra}' extra: run pip install '.[{extra}]' in irisfast's source folder"
        ) from error


def check_writable(path: Path) -> None:
    """Fails before long work, rather than after it."""
    if path.is_dir():
        raise Failure(f"{path} is a folder; give the name of a file")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from error


def counted(number: int, noun: str) -> str:
    """A number and a noun, as in "1 image" and "1,200 images"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def quoted(path: str) -> str:
    """A path in quotes, with control characters escaped, but not the backslashes of Windows."""
    return repr(path).replace("\\\\", "\\")


def with_progress(items: Iterable[Item], total: int | None, unit: str = "images") -> Iterable[Item]:
    """Draws a bar on a terminal, and nothing into a log."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    tqdm.monitor_interval = 0  # no thread, since worker processes may be forked
    # tqdm draws nothing on a terminal that reports no size, as in some containers.
    columns, lines = shutil.get_terminal_size()
    return tqdm(
        items,
        total=total,
        unit=f" {unit}",
        leave=False,
        smoothing=0.05,
        miniters=1,
        ncols=columns - 1,
        nrows=lines,
    )
