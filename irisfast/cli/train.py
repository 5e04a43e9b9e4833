"""irisfast train"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from irisfast.cli.common import Failure, check_writable, mask_kind_option, needs_extra
from irisfast.models import shipped_model

if TYPE_CHECKING:
    from irisfast.datasets import MaskKind, Sample

_SHARED_PARAMETERS = (
    click.argument("data", nargs=-1),
    click.option(
        "--out", required=True, type=click.Path(path_type=Path), metavar="MODEL", help="File to write."
    ),
    click.option("--leave-out", multiple=True, metavar="SET", help="A set not to train on. May be repeated."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="Default: 0."),
    mask_kind_option,
)


@click.group()
def train() -> None:
    """Fit a model to labelled images, for use with --model.

    DATA is a set or a folder of sets. Only the train split is used, or all of a set that has no splits.
    """


def _trainer(function: Callable[..., None]) -> click.Command:
    for parameter in reversed(_SHARED_PARAMETERS):
        function = parameter(function)
    return train.command()(function)


@_trainer
def svdd(out: Path, seed: int, **selection: Any) -> None:
    """Fit the descriptions of the pupil's and the limbus's borders."""
    samples = _samples(**selection)
    check_writable(out)
    with needs_extra("svdd", "sklearn", "training the svdd method"):
        from irisfast.training.svdd import train as fit
    fit(samples, out, seed=seed)
    click.echo(f"Wrote {out}")


@_trainer
@click.option("--moment-radius", type=click.IntRange(1, 16), metavar="N", help="The paper's N. Default: 3.")
@click.option(
    "--nu",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Share of pixels left outside. Default: 0.1.",
)
@click.option(
    "--gamma", type=click.FloatRange(0, 1e3, min_open=True), help="Of the Gaussian kernel. Default: 0.05."
)
def svdd_2009(out: Path, seed: int, **options: Any) -> None:
    """Fit the baseline's two descriptions, as its paper does."""
    given = {name: value for name in ("moment_radius", "nu", "gamma") if (value := options.pop(name))}
    samples = _samples(**options)
    check_writable(out)
    with needs_extra("svdd", "sklearn", "training the svdd-2009 method"):
        from irisfast.training.svdd.published import train as fit
    fit(samples, out, seed=seed, **given)
    click.echo(f"Wrote {out}")


@_trainer
@click.option("--steps", type=click.IntRange(min=1), metavar="N", help="Length of the training.")
@click.option("--fine-tune", is_flag=True, help="Start from the model that comes with irisfast.")
@click.option("--from", "start", metavar="MODEL", help="Start from this model file, or from `rendered`.")
@click.option("--keep-locator", is_flag=True, help="Train only the segmenter of the starting model.")
@click.option(
    "--coarse",
    multiple=True,
    metavar="SET",
    help="A set whose masks stop short of the iris's edge. May be repeated.",
)
@click.option("--favour", multiple=True, metavar="SET", help="A set to draw twice as often. May be repeated.")
@click.option(
    "--no-eyes", multiple=True, metavar="SET", help="A set of pictures with no eye. May be repeated."
)
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="SET",
    help="A set of eyes with no truth, which the starting model labels. May be repeated.",
)
@click.option("--rendered-only", is_flag=True, help="Train on rendered eyes alone, with no DATA.")
def neural(
    out: Path,
    seed: int,
    steps: int | None,
    fine_tune: bool,
    start: str | None,
    keep_locator: bool,
    coarse: tuple[str, ...],
    favour: tuple[str, ...],
    no_eyes: tuple[str, ...],
    unlabelled: tuple[str, ...],
    rendered_only: bool,
    **selection: Any,
) -> None:
    """Train the networks. After an interruption, the same command goes on where it stopped."""
    if fine_tune and start:
        raise Failure("give --fine-tune or --from, not both")
    if rendered_only and selection["data"]:
        raise Failure("give DATA or --rendered-only, not both")
    samples = [] if rendered_only else _samples(**selection)
    for option, names in (
        ("--coarse", coarse),
        ("--favour", favour),
        ("--no-eyes", no_eyes),
        ("--unlabelled", unlabelled),
    ):
        _check_names(option, names, samples)
    check_writable(out)
    with needs_extra("neural", "torch", "training the neural method"):
        from irisfast.training.neural import train as fit
    weights = shipped_model("neural") if fine_tune else start
    fit(
        samples,
        out,
        steps=steps,
        seed=seed,
        start=weights,
        keep_locator=keep_locator,
        coarse=coarse,
        favoured=favour,
        no_eyes=no_eyes,
        unlabelled=unlabelled,
    )
    click.echo(f"Wrote {out}")


def _samples(data: tuple[str, ...], leave_out: tuple[str, ...], mask_kind: "MaskKind") -> list["Sample"]:
    from irisfast.datasets import read_samples

    if not data:
        raise click.UsageError("Missing argument 'DATA...'.")
    samples = read_samples(*data, split="train", mask_kind=mask_kind)
    _check_names("--leave-out", leave_out, samples)
    return [sample for sample in samples if sample.set_name not in leave_out]


def _check_names(option: str, given: tuple[str, ...], samples: list["Sample"]) -> None:
    names = {sample.set_name for sample in samples}
    if unknown := set(given) - names:
        raise Failure(
            f"{option} {min(unknown)}: the sets with training images are {', '.join(sorted(names))}"
        )
