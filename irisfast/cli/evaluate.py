"""irisfast evaluate"""

from functools import partial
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
@click.option(
    "--det", type=click.Path(path_type=Path), help="Draw the matcher's DET curve in this PNG or JPEG."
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
    det: Path | None,
) -> None:
    """Measure accuracy and time on labelled images.

    DATA is a set or a folder of sets. A set has an index.csv, or images/ beside masks/. A set
    with an `eye` column also gets the error rates of matching.
    """
    import json

    from irisfast import evaluation
    from irisfast.datasets import read_samples

    for option, path in ("--sheet", sheet), ("--det", det):
        if path:
            if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
                raise Failure(f"{option} must name a .png or .jpg file, not {path}")
            check_writable(path)
    samples = read_samples(*data, split=None if split == "all" else split, mask_kind=mask_kind)
    if det and not any(sample.eye for sample in samples):
        raise Failure("--det needs a set whose index.csv has an `eye` column")
    for method in methods or [None]:
        result = evaluation.evaluate(with_progress(samples, len(samples)), method, model)
        click.echo(json.dumps(result.to_dict()) if as_json else f"{result}\n")
        for path, draw in (sheet, partial(result.sheet, worst)), (det, result.det_curve):
            if path:
                draw().save(path.with_stem(f"{path.stem}-{method}") if len(methods) > 1 else path)
