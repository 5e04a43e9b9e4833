"""Trained models: a versioned .npz of plain arrays, with no pickle in it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfast.errors import ModelError

FORMAT_VERSION = 1
MAX_BYTES = 64 * 2**20
_SHIPPED = Path(__file__).parent


@dataclass(frozen=True)
class Model:
    """The trained arrays of one method. Two models are equal when their contents are.

    Attributes:
        method: The name of the method that it serves.
        arrays: Its arrays, by name.
        source: The file that it came from, for messages.
        digest: A short hash of the arrays.
    """

    method: str
    arrays: Mapping[str, NDArray[Any]] = field(compare=False, repr=False)
    source: str = field(default="the model", compare=False)
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        import hashlib

        content = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            content.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
        object.__setattr__(self, "digest", content.hexdigest()[:16])

    def array(self, name: str, dtype: type[np.generic], dimensions: int) -> NDArray[Any]:
        """The array `name`. Raises ModelError unless it is finite, of `dtype` and has `dimensions`."""
        array = self.arrays.get(name)
        if array is None:
            raise self.damaged(f"'{name}' is missing")
        if array.dtype != dtype or array.ndim != dimensions:
            raise self.damaged(f"'{name}' is {array.dtype} of shape {array.shape}")
        if not np.isfinite(array).all():
            raise self.damaged(f"'{name}' contains NaN or infinity")
        return array

    def damaged(self, cause: object) -> ModelError:
        """The error that says this model is damaged, and the `cause`."""
        return ModelError(f"{self.source}: damaged model file: {cause}")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model. An earlier file of that name survives a failure.

        Args:
            path: The file to write. Its folder is made if need be.

        Raises:
            OSError: It cannot be written.
        """
        contents: dict[str, Any] = {"format_version": FORMAT_VERSION, "method": self.method, **self.arrays}
        partial = Path(f"{os.fspath(path)}.partial")
        partial.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            np.savez_compressed(file, **contents)
        partial.replace(path)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model file. It is read once, and again only when it changes.

    Args:
        path: A file that `irisfast train` wrote.

    Returns:
        The model, to pass as `model=`.

    Raises:
        ModelError: The file is missing, damaged, or of a later format.
    """
    try:
        status = Path(path).stat()
    except (OSError, ValueError) as error:
        raise ModelError(f"{os.fspath(path)}: cannot read the model: {error}") from error
    return _read(os.fspath(path), (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))


@cache
def shipped_model(method: str) -> Model:
    return load_model(_SHIPPED / f"{method}.npz")


@lru_cache(maxsize=8)
def _read(path: str, _stamp: tuple[int, ...]) -> Model:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            assert archive.zip is not None
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MB")
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
        version, method = int(arrays.pop("format_version")), str(arrays.pop("method"))
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have errors of their own
        raise ModelError(f"{path}: damaged, or not an irisfast model file: {error}") from error
    if version != FORMAT_VERSION:
        raise ModelError(f"{path}: model format {version}, but this irisfast reads format {FORMAT_VERSION}")
    return Model(method, arrays, path)
