"""irisfast forget"""

import sys

import click

from irisfast.batch import layout
from irisfast.batch.arguments import read_inputs
from irisfast.cli.common import EXIT_FAILED_ROWS, counted, quoted


@click.command()
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--out", required=True, metavar="DIR", help="The results folder.")
def forget(images: tuple[str, ...], out: str) -> None:
    """Erase images from a results folder: their rows, names and pictures.

    IMAGE is an image, a folder of them, or - for a list of paths on standard input. It need not be
    on disk any longer. The images themselves are not touched.
    """
    from irisfast.batch.erase import erase, find_rows
    from irisfast.batch.folder import open_folder
    from irisfast.batch.report import write_report

    if "" in images:  # an unset variable of the shell, which would stand for the working directory
        raise click.UsageError("An IMAGE is empty.")
    with open_folder(out, None) as folder:
        had_report = folder.wrote(layout.REPORT)
        rows, unknown = find_rows(folder, read_inputs(images, must_exist=False))
        files = erase(folder, rows)
        if rows and had_report:
            write_report(folder, None)
    for given in unknown:
        click.echo(f"error: {quoted(click.format_filename(given))} has no result in this folder", err=True)
    click.echo(f"Forgot {counted(len(rows), 'image')} and deleted {counted(files, 'file')}.")
    if unknown:
        sys.exit(EXIT_FAILED_ROWS)
