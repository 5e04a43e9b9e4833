"""irisfast gallery"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import click

from irisfast.api import resolve
from irisfast.batch import run, table
from irisfast.batch.arguments import read_inputs
from irisfast.batch.enrolling import ALREADY_THERE, UNFIT, Encoding, Enrolment, each_once
from irisfast.batch.inputs import Search
from irisfast.cli.common import (
    EXIT_FAILED_ROWS,
    Failure,
    counted,
    model_option,
    needs_extra,
    with_progress,
)
from irisfast.cli.match_table import MATCH_COLUMNS, match_cells, rate_option, text_cell, write_row
from irisfast.cores import usable_cores
from irisfast.measures import checked_limits
from irisfast.recognition.gallery import Gallery, checked_name
from irisfast.recognition.matching import check_rate
from irisfast.recognition.searching import DuplicateSearch
from irisfast.recognition.store import Store

if TYPE_CHECKING:
    from irisfast.batch.pools import Outcome, Task, Work

_path = click.argument("path", metavar="GALLERY")
_inputs = click.argument("inputs", nargs=-1, metavar="INPUT...")
_workers = click.option(
    "--workers", type=click.IntRange(1, 1024), metavar="N", help="Default: one for each core."
)
_scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


@click.group()
def gallery() -> None:
    """Enrol eyes in a gallery file, and search it. Each command prints CSV."""


@gallery.command()
@_path
@_inputs
@click.option(
    "--name-by",
    type=click.Choice(["path", "folder"]),
    help="Name each entry by its picture's path (the default), or by the folder that holds it.",
)
@click.option("--name", help="Give every entry this name.")
@click.option("--limits", metavar="LIMITS", help="Leave out captures that fail these, such as: default.")
@model_option
@_workers
@_scheduler
def add(
    path: str,
    inputs: tuple[str, ...],
    name_by: str | None,
    name: str | None,
    limits: str | None,
    model: str | None,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Add a template of each picture, and make GALLERY if it is missing.

    INPUT is an image, a folder to search, or - for a list of paths on standard input. Run the same
    command again to add only what is left.
    """
    if name is not None and checked_name(name) and name_by:
        raise Failure("give --name or --name-by, not both")
    checked_limits(limits)
    job = Encoding(resolve(None, model)[1] if model else None, limits)
    images = each_once(Search(read_inputs(inputs)))
    with closing(Store(path, create=True)) as store:
        enrolment = Enrolment(store, name, name_by == "folder")
        to_do = [image for image in images if not enrolment.is_done(image)]
        counts = Counter({ALREADY_THERE: len(images) - len(to_do)})
        with _spread(job, to_do, workers, scheduler) as chunks:
            write_row("image", "name", "status", "reason")
            for image, status, reason, _ in with_progress(enrolment.record(chunks), len(to_do)):
                counts[status] += 1
                write_row(
                    table.image_cell(image.given),
                    text_cell(enrolment.name_of(image)),
                    status,
                    text_cell(reason),
                )
    others = (
        f"{counts[key]:,} {key}" for key in (ALREADY_THERE, table.NO_IRIS, UNFIT, table.ERROR) if counts[key]
    )
    click.echo(", ".join([f"Added {counted(counts[table.OK], 'template')}", *others]) + ".", err=True)
    if counts[table.ERROR]:
        sys.exit(EXIT_FAILED_ROWS)


@gallery.command()
@_path
@_inputs
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="Names for each picture.")
@rate_option
@model_option
@_workers
def search(
    path: str,
    inputs: tuple[str, ...],
    top: int,
    false_match_rate: float,
    model: str | None,
    workers: int | None,
) -> None:
    """List the closest names for each picture. Only a row with same=true is a match."""
    check_rate(false_match_rate)
    job = Encoding(resolve(None, model)[1] if model else None)
    images, errors = each_once(Search(read_inputs(inputs))), 0
    with (
        Gallery(path, create=False, threads=workers) as people,
        _spread(job, images, workers) as chunks,
    ):
        write_row("image", "status", "reason", "rank", "name", *MATCH_COLUMNS)
        for image, status, reason, template in with_progress(chain.from_iterable(chunks), len(images)):
            errors += status == table.ERROR
            first = table.image_cell(image.given), status, text_cell(reason)
            found = people.search(template, top, false_match_rate=false_match_rate) if template else []
            for rank, candidate in enumerate(found, 1):
                write_row(*first, str(rank), text_cell(candidate.name), *match_cells(candidate))
            if not found:
                write_row(*first, *[""] * (2 + len(MATCH_COLUMNS)))
    if errors:
        sys.exit(EXIT_FAILED_ROWS)


@gallery.command()
@_path
@rate_option
@_workers
@_scheduler
def duplicates(path: str, false_match_rate: float, workers: int | None, scheduler: str | None) -> None:
    """List the pairs of names that are one eye."""
    check_rate(false_match_rate)
    with closing(Store(path, create=False)) as store:
        job = DuplicateSearch.of(store, false_match_rate)
        with _spread(job, tiles := job.tiles(), workers, scheduler) as chunks:
            done = list(with_progress(chain.from_iterable(chunks), len(tiles), "tiles"))
        pairs = job.named(store, done)
    write_row("name_a", "name_b", *MATCH_COLUMNS)
    for first, second, match in pairs:
        write_row(text_cell(first), text_cell(second), *match_cells(match))


@gallery.command()
@_path
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def remove(path: str, names: tuple[str, ...]) -> None:
    """Erase these names and their templates from the file."""
    with Gallery(path, create=False) as people:
        removed = {name: people.remove(name) for name in dict.fromkeys(map(table.readable, names))}
    write_row("name", "removed")
    for name, count in removed.items():
        write_row(text_cell(name), str(count))
        if not count:
            click.echo(f"error: no entry is named {name!r}", err=True)
    if not all(removed.values()):
        sys.exit(EXIT_FAILED_ROWS)


@gallery.command("list")
@_path
def list_names(path: str) -> None:
    """List the names, and how many templates each has."""
    with Gallery(path, create=False) as people:
        names = people.names()
    write_row("name", "templates")
    for name, count in names.items():
        write_row(text_cell(name), str(count))


@contextmanager
def _spread(
    job: "Work[Task, Outcome]", tasks: "list[Task]", workers: int | None, scheduler: str | None = None
) -> "Iterator[Iterator[list[Outcome]]]":
    """The outcomes in chunks. After Ctrl-C they end early, and leaving the block raises KeyboardInterrupt."""
    if scheduler:
        if workers:
            raise Failure("give --workers or --scheduler, not both: a cluster has its own workers")
        with needs_extra("dask", "distributed", "--scheduler"):
            import irisfast.batch.cluster  # noqa: F401
    tell = partial(click.echo, err=True)
    with run.stop_requests() as stop:
        chunks = run.spread(job, iter(tasks), len(tasks), workers or usable_cores(), scheduler, stop, tell)
        with closing(chunks):
            yield chunks
    if stop():
        raise KeyboardInterrupt
