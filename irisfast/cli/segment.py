"""irisfast segment"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

import click

from irisfast.api import resolve
from irisfast.batch import layout
from irisfast.batch.arguments import read_inputs
from irisfast.cli.common import (
    EXIT_FAILED_ROWS,
    EXIT_INTERRUPTED,
    Failure,
    counted,
    model_option,
    needs_extra,
    quoted,
    with_progress,
)
from irisfast.cores import usable_cores
from irisfast.errors import IrisfastError
from irisfast.measures import parse_limits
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
    "--limits", metavar="LIMITS", help="Judge quality by these: iso, or as in default,iris_radius=60:."
)
@click.option("--all-eyes", is_flag=True, help="Give each eye of a picture a row and files.")
@click.option("--redo", is_flag=True, help="Make rows of another version of irisfast again.")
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
    limits: str | None,
    all_eyes: bool,
    redo: bool,
    export: tuple[str, ...],
) -> None:
    """Write results.csv and a mask for each image.

    INPUT is an image, a folder to search, or - for a list of paths on standard input. Run the same
    command again to do only what is left or has changed.
    """
    from irisfast.batch import run
    from irisfast.batch.folder import REPORT_IS_STALE, open_folder
    from irisfast.batch.inputs import Search
    from irisfast.batch.job import Job
    from irisfast.batch.manifest import DEFAULT, Settings, describe, shipped_name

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

    if limits is not None:
        parse_limits(limits)
        limits = "".join(limits.split())
    wanted = Settings(describe(chosen, weights), shipped_name(chosen, weights), limits, all_eyes)
    with open_folder(out, wanted) as folder:
        if quality and folder.settings.limits is None:
            folder.settings = replace(folder.settings, limits=DEFAULT)
        plan = folder.plan(search, products, redo=redo)
        job = Job(folder.path, chosen, weights if model else None, folder.settings)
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
        if report or (folder.ledger.note(REPORT_IS_STALE) and folder.wrote(layout.REPORT)):
            from irisfast.batch.report import write_report

            write_report(folder, (chosen, weights))
            click.echo(f"Report: {click.format_filename(os.path.join(out, layout.REPORT))}")
    for name in folder.set_aside:
        click.echo(f"A file that you had edited is kept as {name}.")
    if counts["error"] or folder.setbacks:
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
        click.echo(f"error: {quoted(row['image'])}: {row['reason']}", err=True)
    for image, reason in folder.first_setbacks:
        click.echo(f"error: {quoted(image)} keeps its earlier result: {reason}", err=True)
    in_table = "NOT removed AND status IS NOT NULL"
    eyes = " eyes" if folder.settings.all_eyes else ""
    click.echo(
        f"{click.format_filename(os.path.join(out, layout.RESULTS))}: "
        f"{counted(folder.ledger.count(in_table), 'image')}, "
        f"{counts['ok']:,}{eyes} ok, {counts['no_iris']:,} no_iris, {counts['error']:,} error"
    )
    notes = {
        "Already done": plan.images - plan.to_do - plan.unreachable,
        "Skipped as hidden or not images": skipped,
        f"No longer on disk, and listed in {layout.REMOVED}": counts["removed"],
        "Could not be reached, and keep their results": plan.unreachable,
        "Failed, and keep their earlier results": folder.setbacks,
        "Files that are not as irisfast wrote them, left as they are": folder.spared,
    }
    pace = f"Did {done:,} in {seconds:.1f} s ({done / max(seconds, 1e-3):,.0f} a second)."
    click.echo(" ".join([pace, *(f"{note}: {count:,}." for note, count in notes.items() if count)]))
    if several := folder.ledger.count(f"{in_table} AND eyes > 1 AND NOT all_eyes"):
        click.echo(f"{counted(several, 'picture')} held more than one eye: --all-eyes gives each a row.")
    if older := folder.ledger.count(f"{in_table} AND recipe != {folder.settings.recipe}"):
        click.echo(
            f"{counted(older, 'image')} had results from another version or model, which stay as they are "
            "and get no new files or measures. --redo brings those among the inputs up to date."
        )
