"""The command line. Each command imports what it needs when it runs, to keep the start quick."""

import os
from importlib import import_module

import click

from irisfast import __version__
from irisfast.cli.common import Commands


class _CommandFiles(Commands):
    """Each file here but `common` holds the command of its name, and is imported only if that is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (file.removesuffix(".py") for file in os.listdir(__path__[0]))  # noqa: PTH208
        return sorted(name for name in names if name.isalpha() and name != "common")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_CommandFiles, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="irisfast")
def main() -> None:
    """Find the iris in pictures and videos of eyes, and match it."""
