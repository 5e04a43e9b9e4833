"""Parameters that are checked when they are set, and not when the first picture arrives."""

import math
from dataclasses import field, fields, is_dataclass
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from irisfast.errors import ArgumentError

Value = TypeVar("Value")


def _checked(default: Value, holds: Any, wanted: str) -> Value:
    return field(default=default, metadata={"check": (holds, wanted)})


def number(default: float, low: float = -math.inf, high: float = math.inf) -> float:
    """A dataclass field for a finite number from `low` to `high`."""
    return _checked(
        default,
        lambda value: isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high,
        f"a finite number{_span(low, high)}",
    )


def number_or_none(low: float) -> float | None:
    """A dataclass field for a number from `low`, or by default None."""
    return _checked(
        None,
        lambda value: value is None or (isinstance(value, Real) and float(value) >= low),
        f"None or a number{_span(low, math.inf)}",
    )


def positive(default: float, high: float = math.inf) -> float:
    """A dataclass field for a finite number over zero, and at most `high`."""
    return _checked(
        default,
        lambda value: isinstance(value, Real) and math.isfinite(value) and 0 < float(value) <= high,
        f"a finite number over 0{_span(-math.inf, high)}",
    )


def whole(default: int, low: int, high: int) -> int:
    """A dataclass field for a whole number from `low` to `high`."""
    return _checked(
        default,
        lambda value: isinstance(value, Integral) and low <= int(value) <= high,
        f"a whole number{_span(low, high)}",
    )


def switch(default: bool) -> bool:
    """A dataclass field for True or False."""
    return _checked(default, lambda value: isinstance(value, Integral | np.bool_), "True or False")


def optional(default: Value) -> Value | None:
    """A dataclass field for a stage's own parameters, or None to leave the stage out."""
    kind = type(default)
    return _checked(
        default, lambda value: value is None or isinstance(value, kind), f"{kind.__name__} or None"
    )


def _span(low: float, high: float) -> str:
    return (f" from {low:g}" if low > -math.inf else "") + (f" up to {high:g}" if high < math.inf else "")


class Parameters:
    """A base for dataclasses. It raises ArgumentError for a field that breaks its declaration above."""

    def __post_init__(self) -> None:
        assert is_dataclass(self)
        for each in fields(self):
            if "check" in each.metadata:
                holds, wanted = each.metadata["check"]
                if not holds(value := getattr(self, each.name)):
                    raise ArgumentError(f"{type(self).__name__}: {each.name} must be {wanted}, not {value!r}")
