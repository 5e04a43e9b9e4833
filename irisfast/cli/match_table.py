"""What `compare` and `gallery` share: an option, and CSV on standard output."""

import sys

import click

from irisfast.batch import table
from irisfast.recognition.matching import ONE_IN_A_MILLION, Match

MATCH_COLUMNS = ("distance", "rotation", "false_match_rate", "same")

rate_option = click.option(
    "--false-match-rate",
    type=float,
    default=ONE_IN_A_MILLION,
    show_default=True,
    metavar="RATE",
    help="How often a stranger may be accepted.",
)


def match_cells(match: Match) -> tuple[str, ...]:
    """The cells of MATCH_COLUMNS."""
    return (
        f"{match.distance:.4f}",
        f"{match.rotation:.1f}",
        f"{match.false_match_rate:.2e}",
        str(match.same).lower(),
    )


def text_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running what looks like a formula."""
    text = table.readable(text)
    return table.cell(f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text)


def write_row(*cells: str) -> None:
    """As UTF-8, whatever the console's encoding. A progress bar on the same terminal makes way."""
    wipe = b"\r\x1b[K" if sys.stdout.isatty() else b""
    click.echo(wipe + ",".join(cells).encode())
