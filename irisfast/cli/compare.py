"""irisfast compare"""

import sys

import click

from irisfast.api import resolve, segment
from irisfast.batch.table import image_cell
from irisfast.cli.common import Failure, model_option
from irisfast.cli.match_table import MATCH_COLUMNS, match_cells, rate_option, write_row
from irisfast.errors import IrisNotFoundError
from irisfast.image import as_grey
from irisfast.recognition import codes, matching

_EXIT_DIFFERENT = 1


@click.command()
@click.argument("a")
@click.argument("b")
@model_option
@rate_option
def compare(a: str, b: str, model: str | None, false_match_rate: float) -> None:
    """Say whether two pictures show the same eye.

    Prints a row of CSV. The exit status is 0 for the same eye, 1 for different eyes, and 2 if they
    could not be compared.
    """
    method, weights = resolve(None, model)

    def template_of(path: str) -> codes.Template:
        try:
            return codes.encode(grey := as_grey(path), segment(grey, method, weights))
        except IrisNotFoundError as error:
            raise Failure(f"{click.format_filename(path)}: {error}") from error

    match = matching.compare(template_of(a), template_of(b), false_match_rate=false_match_rate)
    write_row("a", "b", *MATCH_COLUMNS)
    write_row(image_cell(a), image_cell(b), *match_cells(match))
    if not match.same:
        sys.exit(_EXIT_DIFFERENT)
