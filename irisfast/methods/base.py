"""What every method provides."""

from abc import ABC, abstractmethod
from typing import ClassVar

from irisfast.arrays import Bytes
from irisfast.errors import IrisNotFoundError
from irisfast.models import Model
from irisfast.results import Segmentation
from irisfast.stages.parameters import Parameters


class Method(Parameters, ABC):
    """Subclasses are frozen dataclasses whose fields are the method's parameters."""

    name: ClassVar[str]
    trained: ClassVar[bool] = False

    @abstractmethod
    def segment(self, grey: Bytes, model: Model | None) -> Segmentation:
        """`grey` is contiguous and already checked. `model` is given exactly when `trained` is set."""

    def segment_and_count(self, grey: Bytes, model: Model | None) -> tuple[Segmentation, int]:
        """What `segment` returns, and how many open eyes were seen in choosing it."""
        return self.segment(grey, model), 1

    def segment_all(self, grey: Bytes, model: Model | None) -> list[Segmentation]:
        """Every open eye, left to right. A method that cannot search for several gives at most one."""
        try:
            return [self.segment(grey, model)]
        except IrisNotFoundError:
            return []
