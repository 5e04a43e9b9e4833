"""What every method provides."""

from abc import ABC, abstractmethod
from typing import ClassVar

from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.parameters import Parameters


class Method(Parameters, ABC):
    """The base of every method. Subclasses are frozen dataclasses whose fields are its parameters.

    Attributes:
        name: What `method=` and the command line call it.
        trained: Whether it needs a model.
    """

    name: ClassVar[str]
    trained: ClassVar[bool] = False

    @abstractmethod
    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        """Find one eye. Users call `irisfast.segment`, which calls this.

        Args:
            grey: The picture as contiguous 8-bit grey, already checked.
            model: The weights if `trained` is set, and otherwise None.

        Returns:
            The eye, in the pixels of `grey`.

        Raises:
            IrisNotFoundError: The picture shows no usable iris.
        """

    def segment_and_count(self, grey: Bytes, model: Model | None) -> tuple[Segmentation, int]:
        """What `segment` returns, and how many open eyes were seen in choosing it."""
        return self.segment(grey, model), 1

    def segment_all(self, grey: Bytes, model: Model | None) -> list[Segmentation]:
        """Every open eye, left to right. A method that cannot search for several gives at most one."""
        try:
            return [self.segment(grey, model)]
        except IrisNotFoundError:
            return []
