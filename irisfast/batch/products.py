"""Makes the files of an image, and puts them where they harm no file of the user's."""

import io
import itertools
import os
from collections.abc import Iterator

from irisfast._core.labels import IRIS
from irisfast.arrays import Bytes
from irisfast.batch import layout
from irisfast.batch.names import stems_for
from irisfast.batch.png import encode_mask
from irisfast.batch.stamps import Files, Stamps, stamp_of, stamp_on_disk, untouched
from irisfast.results import Segmentation

_OVERLAY_JPEG_QUALITY = 90


def render(product: str, data: bytes, grey: Bytes, seg: Segmentation) -> dict[str, bytes]:
    """The files of one product, by their suffixes. `data` is the image's file, and `grey` its pixels."""
    if product == layout.MASKS:
        part = seg.region  # the full-size mask of a large photo need never exist
        return {".png": encode_mask(part.labels == IRIS, part.top, part.left, seg.shape)}
    if product == layout.OVERLAYS:
        seg.overlay(data).save(picture := io.BytesIO(), "JPEG", quality=_OVERLAY_JPEG_QUALITY, subsampling=0)
        return {".jpg": picture.getvalue()}
    from irisfast.exports import export_files

    return export_files(product, grey, seg)


class Shelf:
    """Writes the files of one image.

    Args:
        folder: The results folder.
        name: The image's name in the tree of each product.
        earlier: The files that the ledger has for the image.
        carried: For each eye that is about to be written, its earlier files if it had any and the
            picture is the same. Those keep their names, and stand if the user has edited them.
    """

    def __init__(self, folder: str, name: str, earlier: Files, carried: Files) -> None:
        self._folder, self._name, self._carried = folder, name, carried
        groups = [stamps for eye in earlier for stamps in eye.values()]
        self._replaceable = {name for stamps in groups for name in untouched(folder, stamps)}
        self._taken = {name for eye in carried for stamps in eye.values() for name in stamps}
        self.spared = 0
        """How many files were left alone because the user had changed them."""

    def put(self, eye: int, product: str, contents: dict[str, bytes]) -> Stamps:
        """Write one product of the eye with this index, and return what the ledger should keep of it."""
        own, stamps = self._carried[eye].get(product, {}), {}
        for stem in self._stems(eye, product, contents, own):
            files = {stem + suffix: data for suffix, data in contents.items()}
            if all(name in own or self._is_free(name, data) for name, data in files.items()):
                break
            self.spared += self._taken.isdisjoint(files)
        for name, data in files.items():
            stamps[name] = stamp_of(data)
            if name not in own or name in self._replaceable:
                if name not in own or own[name] != stamps[name] or not self._holds(name, data):
                    layout.write_whole(self._folder, name, [data])
            elif not self._holds(name, data):
                stamps[name] = own[name]
                self.spared += 1
        self._taken.update(files)
        return stamps

    def _stems(self, eye: int, product: str, contents: dict[str, bytes], own: Stamps) -> Iterator[str]:
        earlier = [name.removesuffix(suffix) for name in own for suffix in contents if name.endswith(suffix)]
        fresh = stems_for(f"{layout.tree_of(product)}/{self._name}", eye + 1 if self._carried[1:] else None)
        return itertools.chain(earlier[:1], fresh)

    def _is_free(self, name: str, data: bytes) -> bool:
        if name in self._taken:
            return False
        path = f"{self._folder}/{name}"
        if name in self._replaceable or not os.path.lexists(path):
            return True
        # A run that was stopped before the ledger heard of this file has left all or the start of it.
        found = stamp_on_disk(path)
        return found is not None and found == stamp_of(data[: found[0]])

    def _holds(self, name: str, data: bytes) -> bool:
        return stamp_on_disk(f"{self._folder}/{name}") == stamp_of(data)
