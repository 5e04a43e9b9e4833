"""The errors that irisfast raises."""


class IrisfastError(Exception):
    """The base of every error below."""


class IrisNotFoundError(IrisfastError):
    """The picture was read but shows no usable iris. The message says why."""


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
