"""irisfast evaluate"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from irisfast.cli.common import Failure, check_writable, mask_kind_option, model_option, with_progress
from irisfast.methods import METHODS

if TYPE_CHECKING:
    from irisfast.datasets import MaskKind


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--method", "methods", multiple=True, type=click.Choice(list(METHODS)), help="Repeat to compare."
)
@model_option
@click.option("--split", default="val", show_default=True, help="The split to measure, or 'all'.")
@mask_kind_option
@click.option(
    "--json", "as_json", is_flag=True, help="Print JSON, one line for each method, instead of tables."
)
@click.option(
    "--sheet", type=click.Path(path_type=Path), help="Write the worst overlays to this PNG or JPEG."
)
@click.option(
    "--worst", type=click.IntRange(1, 600), default=12, show_default=True, help="Overlays for each set."
)
def evaluate(
    data: tuple[str, ...],
    methods: tuple[str, ...],
    model: str | None,
    split: str,
    mask_kind: "MaskKind",
    as_json: bool,
    sheet: Path | None,
    worst: int,
) -> None:
    """Measure accuracy and time on labelled images.

    DATA is a set or a folder of sets. A set has an index.csv, or images/ beside masks/.
    """
    import json

    from irisfast import evaluation
    from irisfast.datasets import read_samples

    if sheet:
        if sheet.suffix.lower() not in (".png", ".jpg", ".jpeg"):
            raise Failure(f"--sheet must name a .png or .jpg file, not {sheet}")
        check_writable(sheet)
    samples = read_samples(*data, split=None if split == "all" else split, mask_kind=mask_kind)
    for method in methods or [None]:
        result = evaluation.evaluate(with_progress(samples, len(samples)), method, model)
        click.echo(json.dumps(result.to_dict()) if as_json else f"{result}\n")
        if sheet:
            result.sheet(worst).save(sheet.with_stem(f"{sheet.stem}-{method}") if len(methods) > 1 else sheet)
