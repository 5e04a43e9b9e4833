"""irisfast segment"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import click

from irisfast.api import resolve
from irisfast.batch import layout
from irisfast.batch.arguments import read_inputs
from irisfast.batch.cores import usable_cores
from irisfast.cli.common import (
    EXIT_FAILED_ROWS,
    EXIT_INTERRUPTED,
    Failure,
    model_option,
    needs_extra,
    with_progress,
)
from irisfast.errors import IrisfastError
from irisfast.methods import METHODS

if TYPE_CHECKING:
    from irisfast.batch.folder import ResultsFolder
    from irisfast.batch.job import Outcome
    from irisfast.batch.plan import Plan

_ERRORS_SHOWN = 5
_MOST_WORKERS = 1024


@click.command()
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--out", required=True, metavar="DIR", help="The results folder.")
@click.option("--method", type=click.Choice(list(METHODS)), help="Default: the model's method, or neural.")
@model_option
@click.option(
    "--workers", type=click.IntRange(1, _MOST_WORKERS), metavar="N", help="Default: one for each core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--report", is_flag=True, help="Write report.html, which shows some of the eyes.")
@click.option("--overlays", is_flag=True, help="Write each eye with its result drawn on it.")
@click.option("--quality", is_flag=True, help="Add the quality measures to results.csv.")
@click.option(
    "--export",
    multiple=True,
    metavar="FORMATS",
    help="Any of normalized,osiris,usit,iso-cropped, with commas.",
)
def segment(
    inputs: tuple[str, ...],
    out: str,
    method: str | None,
    model: str | None,
    workers: int | None,
    scheduler: str | None,
    report: bool,
    overlays: bool,
    quality: bool,
    export: tuple[str, ...],
) -> None:
    """Write results.csv and a mask for each image.

    INPUT is an image, a folder to search, or - for a list of paths on standard input. Run the same
    command again to do only what is left or has changed.
    """
    from irisfast.batch import run
    from irisfast.batch.folder import open_folder
    from irisfast.batch.inputs import Search
    from irisfast.batch.job import Job, describe

    start = time.monotonic()
    if not out:
        raise Failure("--out is empty: name a folder")
    search = Search(read_inputs(inputs), out)
    products = [layout.MASKS, *([layout.OVERLAYS] if overlays else []), *_export_formats(export)]
    chosen, weights = resolve(method, model)
    if scheduler:
        if workers:
            raise Failure("give --workers or --scheduler, not both: a cluster has its own workers")
        with needs_extra("dask", "distributed", "--scheduler"):
            import irisfast.batch.cluster  # noqa: F401

    with open_folder(out, describe(chosen, weights), quality) as folder:
        plan = folder.plan(search, products)
        job = Job(folder.path, chosen, weights if model else None, folder.with_quality, folder.made_with)
        with run.stop_requests() as stop:
            tell = partial(click.echo, err=True)
            chunks = run.spread(
                job, folder.ledger.tasks(), plan.to_do, workers or usable_cores(), scheduler, stop, tell
            )
            try:
                with closing(chunks):
                    done = sum(1 for _ in with_progress(_recorded(folder, chunks), plan.to_do))
            except IrisfastError as error:
                raise Failure(f"{error}. The same command goes on where this one stopped.") from error
            counts = folder.publish()
        _summarise(folder, out, plan, counts, done, search.skipped, time.monotonic() - start)
        if counts["left"]:
            click.echo(
                f"Interrupted with {counts['left']:,} to do. The same command goes on from here.", err=True
            )
            sys.exit(EXIT_INTERRUPTED)
        if report:
            from irisfast.batch.report import write_report

            write_report(folder, chosen, weights)
            click.echo(f"Report: {click.format_filename(os.path.join(out, layout.REPORT))}")
    if counts["error"]:
        sys.exit(EXIT_FAILED_ROWS)


def _export_formats(options: tuple[str, ...]) -> list[str]:
    if not options:
        return []
    from irisfast.exports import FORMATS

    names = {name.strip() for option in options for name in option.split(",")}
    if unknown := names.difference(FORMATS):
        raise Failure(f"unknown export format {min(unknown)!r}: choose from {', '.join(FORMATS)}")
    return sorted(names)


def _recorded(folder: "ResultsFolder", chunks: Iterator[list["Outcome"]]) -> Iterator["Outcome"]:
    """Each outcome, once the ledger has it."""
    for chunk in chunks:
        folder.record(chunk)
        yield from chunk


def _summarise(
    folder: "ResultsFolder",
    out: str,
    plan: "Plan",
    counts: dict[str, int],
    done: int,
    skipped: int,
    seconds: float,
) -> None:
    for row in islice(folder.ledger.rows("status = 'error'"), _ERRORS_SHOWN):
        click.echo(f"error: {row['image']!r}: {row['reason']}", err=True)
    rows = counts["ok"] + counts["no_iris"] + counts["error"]
    click.echo(
        f"{click.format_filename(os.path.join(out, layout.RESULTS))}: {rows:,} image{'s' * (rows != 1)}, "
        f"{counts['ok']:,} ok, {counts['no_iris']:,} no_iris, {counts['error']:,} error"
    )
    notes = [f"Did {done:,} in {seconds:.1f} s ({done / max(seconds, 1e-3):,.0f} a second)."]
    if earlier := plan.images - plan.to_do:
        notes.append(f"Already done: {earlier:,}.")
    if skipped:
        notes.append(f"Skipped as hidden or not images: {skipped:,}.")
    if counts["removed"]:
        notes.append(f"No longer on disk, and listed in {layout.REMOVED}: {counts['removed']:,}.")
    click.echo(" ".join(notes))
