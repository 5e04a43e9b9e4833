"""The command line. Each command imports what it needs when it runs, to keep the start quick."""

import click

from irisfast import __version__
from irisfast.cli.common import Commands
from irisfast.cli.evaluate import evaluate
from irisfast.cli.info import info
from irisfast.cli.segment import segment
from irisfast.cli.train import train


@click.group(
    cls=Commands,
    commands=[segment, evaluate, train, info],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="irisfast")
def main() -> None:
    """Find the pupil, the limbus and the usable iris in pictures of eyes."""
