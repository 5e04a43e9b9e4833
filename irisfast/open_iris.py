"""A segmentation node for open-iris, in place of its network. Importing this needs open-iris."""

import os
from typing import Any

import numpy as np
from iris import IRISPipeline
from iris.io.class_configs import Algorithm
from iris.io.dataclasses import IRImage, SegmentationMap

from irisfast.api import resolve, segment
from irisfast.exports.class_maps import CLASSES, class_maps


class IrisfastSegmentation(Algorithm):  # type: ignore[misc]
    """The first node of an open-iris pipeline.

    Args:
        method: As for `irisfast.segment`.
        model: As for `irisfast.segment`.
        **options: Passed on to open-iris's `Algorithm`.
    """

    def __init__(
        self, method: str | None = None, model: str | os.PathLike[str] | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        # A wrong name or file stops the pipeline from being built, rather than failing every image.
        self._method, self._model = resolve(method, model)

    def run(self, image: IRImage) -> SegmentationMap:
        """Segment one picture.

        Args:
            image: open-iris's grey picture.

        Returns:
            The maps of the eyeball, iris, pupil and eyelashes, each 0 or 1.

        Raises:
            IrisNotFoundError: The picture shows no usable iris.
        """
        maps = class_maps(segment(image.img_data, self._method, self._model))
        return SegmentationMap(predictions=maps.astype(np.float32), index2class=dict(enumerate(CLASSES)))


def pipeline_config(method: str | None = None, model: str | os.PathLike[str] | None = None) -> dict[str, Any]:
    """Make open-iris's default configuration, with this node first.

    Args:
        method: As for `irisfast.segment`.
        model: As for `irisfast.segment`.

    Returns:
        The `config` for `IRISPipeline`.
    """
    config: dict[str, Any] = IRISPipeline.load_config(None)
    options = {"method": method, "model": model and os.fspath(model)}
    config["pipeline"][0]["algorithm"] = {
        "class_name": f"{__name__}.{IrisfastSegmentation.__name__}",
        "params": {name: value for name, value in options.items() if value is not None},
    }
    return config
