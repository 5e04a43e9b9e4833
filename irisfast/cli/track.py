"""irisfast track"""

from pathlib import Path

import click

from irisfast.cli.common import Failure, check_writable, model_option, needs_extra, with_progress

_PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


@click.command()
@click.argument("video", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    help="The CSV file: a row for each eye and frame.",
)
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    help="Draw the diameter against time, with blinks shaded, as a PNG, JPEG, SVG or PDF.",
)
@model_option
def track(video: Path, out: Path, plot: Path | None, model: str | None) -> None:
    """Measure pupils and blinks in a video.

    A damaged or cut-off VIDEO gives the rows of the frames that could be read, and then an error.
    """
    import csv
    from collections import defaultdict
    from importlib import import_module

    from irisfast import video as tracking
    from irisfast.errors import ImageError
    from irisfast.video import traces

    _check_outputs(video, out, plot)
    if plot:
        with needs_extra("video", "matplotlib", "--plot"):
            import_module("matplotlib")
    with needs_extra("video", "av", "reading a video"):
        source = tracking.Video(video)
    frames = tracking.track(source, model)

    eyes: dict[int, traces.Trace] = defaultdict(traces.Trace)
    count, damage = 0, None
    with out.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(traces.COLUMNS)
        try:
            for frame in with_progress(frames, source.length, "frames"):
                table.writerows(traces.rows(frame))
                count += 1
                for eye in frame.eyes:
                    eyes[eye.id].add(frame.time or 0, eye)
        except ImageError as error:
            damage = error

    click.echo(
        f"{count} frames, {len(eyes) or 'no'} eye{'s' * (len(eyes) > 1)}: {click.format_filename(out)}"
    )
    for number, trace in eyes.items():
        click.echo(f"eye {number}: {trace.summary()}")
    if plot:
        traces.plot(eyes, plot)
    if damage:
        raise damage


def _check_outputs(video: Path, out: Path, plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise Failure(f"--plot must name a .png, .jpg, .svg or .pdf file, not {plot}")
    if plot and plot.resolve() == out.resolve():
        raise Failure("--out and --plot name the same file")
    for path in filter(None, (out, plot)):
        if path.exists() and video.exists() and path.samefile(video):
            raise Failure(f"{path} is the video itself; give another name for the results")
        check_writable(path)
