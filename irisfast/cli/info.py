"""irisfast info"""

import click

from irisfast import __version__
from irisfast._core import simd
from irisfast.api import RENDERED
from irisfast.cores import usable_cores
from irisfast.methods import DEFAULT_METHOD, METHODS
from irisfast.models import shipped_model


@click.command()
def info() -> None:
    """Show the version, the instruction set in use and the models."""
    import platform
    from importlib.metadata import version

    click.echo(f"irisfast {__version__}")
    click.echo(f"instruction set: {simd.active()} (available: {', '.join(simd.supported())})")
    click.echo(f"usable cores: {usable_cores()}")
    click.echo(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    click.echo(f"NumPy {version('numpy')}, Pillow {version('pillow')}")
    click.echo("methods and their models:")
    for name, method in METHODS.items():
        model = shipped_model(name) if method.trained else None
        description = f"{model.source} (digest {model.digest})" if model else "needs no model"
        click.echo(f"  {name}{' (default)' if name == DEFAULT_METHOD else ''}: {description}")
    rendered = shipped_model(RENDERED)
    click.echo(f"  {rendered.method}, --model {RENDERED}: {rendered.source} (digest {rendered.digest})")
