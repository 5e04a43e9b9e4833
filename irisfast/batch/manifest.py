"""irisfast.json: what a results folder is made with, and which runs may add to it."""

import json
import os
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from irisfast import __version__, models
from irisfast.batch import layout
from irisfast.errors import OutputError
from irisfast.methods.base import Method
from irisfast.models import Model

DEFAULT = "default"
# Format 1 does not say whether its model came with irisfast. These did; None is a method without one.
_SHIPPED_IN_FORMAT_1 = ("c7cb1033200ee763", "dac979cdc7cb0d8c", None)


@dataclass(frozen=True)
class Settings:
    """What holds for a whole folder.

    Attributes:
        made_with: What `describe` says of the latest run.
        shipped: Which of the models that come with irisfast is used, or None for a user's own.
        limits: The text of the quality limits, or None if quality is not measured.
        all_eyes: Whether each eye of a picture gets a row.
    """

    made_with: dict[str, str | None]
    shipped: str | None
    limits: str | None = None
    all_eyes: bool = False

    @cached_property
    def recipe(self) -> int:
        """A checksum of `made_with`, which each row keeps."""
        return zlib.crc32(json.dumps(self.made_with, sort_keys=True).encode())

    @cached_property
    def made_by(self) -> str:
        """The cells `version` and `model`."""
        return f"{self.made_with['version']},{self.made_with['model'] or ''}"


@dataclass(frozen=True)
class Manifest:
    """What a folder says of itself. `images` is how many its ledger must have at the least."""

    settings: Settings
    images: int


def describe(method: Method, model: Model | None) -> dict[str, str | None]:
    """Everything that decides a result, apart from the image."""
    return {
        "method": method.name,
        "model": model.digest if model else None,
        "version": __version__,
        "parameters": repr(method),
    }


def shipped_name(method: Method, model: Model | None) -> str | None:
    """The name under which `model` comes with irisfast, which outlasts its weights; None for a user's."""
    if model is None:
        return DEFAULT
    folder, file = os.path.split(model.source)
    if folder != os.path.dirname(models.__file__):
        return None
    return DEFAULT if (name := file.removesuffix(".npz")) == method.name else name


def continued(folder: str, earlier: Settings, wanted: Settings) -> Settings:
    """The settings of a run that adds to a folder. Quality and all eyes stay on once they are asked for.

    Raises:
        OutputError: The folder was made with another method or model.
    """
    old, new = earlier.made_with, wanted.made_with
    if old["method"] != new["method"]:
        raise OutputError(
            f"{folder} was made with method {old['method']}, not {new['method']}: {layout.START_AGAIN}"
        )
    if old["model"] != new["model"] and (earlier.shipped is None or earlier.shipped != wanted.shipped):
        first, second = (
            f"{each.made_with['model']}" + (f" ({each.shipped})" if each.shipped else "")
            for each in (earlier, wanted)
        )
        raise OutputError(f"{folder} was made with model {first}, not {second}: {layout.START_AGAIN}")
    return replace(
        wanted,
        shipped=earlier.shipped or wanted.shipped,
        limits=wanted.limits or earlier.limits,
        all_eyes=wanted.all_eyes or earlier.all_eyes,
    )


def read_manifest(folder: str) -> Manifest | None:
    """The manifest of a results folder, or None if the folder is free to become one.

    Raises:
        OutputError: The manifest is damaged or of a later format, or the folder has someone else's results.
    """
    try:
        with open(os.path.join(folder, layout.MANIFEST), "rb") as file:
            return _parsed(folder, json.load(file))
    except (FileNotFoundError, NotADirectoryError):
        for name in layout.OUTPUTS:
            if os.path.lexists(os.path.join(folder, name)):
                raise OutputError(
                    f"{folder} has a {name} that is not irisfast's: choose another --out"
                ) from None
        return None
    except (ValueError, KeyError, TypeError) as error:
        raise OutputError(f"{folder} has a damaged {layout.MANIFEST}: {layout.START_AGAIN}") from error


def _parsed(folder: str, keys: dict[str, Any]) -> Manifest:
    if (version := keys["format_version"]) not in range(1, layout.FORMAT_VERSION + 1):
        raise OutputError(f"{folder} has results in format {version}, which needs a later irisfast")
    made_with = {key: keys["made_with"][key] for key in ("method", "model", "version", "parameters")}
    if version > 1:
        return Manifest(
            Settings(made_with, keys["shipped_model"], keys["limits"], keys["all_eyes"]), int(keys["images"])
        )
    shipped = DEFAULT if made_with["model"] in _SHIPPED_IN_FORMAT_1 else None
    images = sum(keys["counts"][name] for name in ("ok", "no_iris", "error", "removed"))
    return Manifest(Settings(made_with, shipped, DEFAULT if keys["quality"] else None), images)


def write_manifest(folder: str, manifest: Manifest, counts: dict[str, int], *, finished: bool) -> None:
    """Write irisfast.json, with the ledger's `counts`."""
    settings = manifest.settings
    keys = {
        "format_version": layout.FORMAT_VERSION,
        "made_with": settings.made_with,
        "shipped_model": settings.shipped,
        "quality": settings.limits is not None,
        "limits": settings.limits,
        "all_eyes": settings.all_eyes,
        "finished": finished,
        "images": manifest.images,
        "counts": counts,
    }
    layout.write_whole(folder, layout.MANIFEST, [json.dumps(keys, indent=2).encode(), b"\n"], durable=True)
