"""The errors that irisfast raises."""

from typing import Literal, TypeAlias

Reason: TypeAlias = Literal["no_eye", "closed", "hidden", "unsure"]


class IrisfastError(Exception):
    """The base of every error below."""


class IrisNotFoundError(IrisfastError):
    """The picture was read but shows no usable iris. The message says why, in words.

    Attributes:
        reason: "no_eye"; "closed" for shut lids; "hidden" where too little of the iris shows; or
            "unsure" where the borders that were found are more likely wrong than right.
    """

    def __init__(self, message: str = "no eye in the picture", reason: Reason = "no_eye") -> None:
        super().__init__(message)
        self.reason = reason


class ImageError(IrisfastError, ValueError):
    """The input is not a picture that can be read."""


class ModelError(IrisfastError, ValueError):
    """A model file is missing, damaged or made for another method."""


class DataError(IrisfastError, ValueError):
    """A labelled set cannot be read or lacks the truth that is needed."""


class ArgumentError(IrisfastError, ValueError):
    """An option or a kernel's argument is out of range."""


class OutputError(IrisfastError):
    """A results folder cannot be written, or holds results that this run must not touch."""


def as_text(error: BaseException) -> str:
    """One line for a user. An error that is not irisfast's own says what kind it is."""
    if isinstance(error, IrisfastError):
        return str(error)
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
