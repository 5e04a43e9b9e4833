"""What every method provides."""

from abc import ABC, abstractmethod
from typing import ClassVar

from irisfast.arrays import Bytes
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
