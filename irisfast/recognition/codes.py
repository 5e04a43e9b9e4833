"""Iris codes, and the bytes that they are stored as. docs/recognition.md describes both."""

import struct
import zlib
from typing import Any, Self

from irisfast._core.codes import CODE_BYTES, encode_iris, usable_share, with_redundancy
from irisfast.api import segment
from irisfast.errors import ArgumentError, IrisfastError, IrisNotFoundError
from irisfast.image import ImageLike, as_grey, grey_for
from irisfast.results import Segmentation

MAGIC = b"IRFT"
FORMAT_VERSION = 1
ENCODER = 1
"""Names the grid and the filters. The bits of different encoders have nothing in common."""

_HEADER = struct.Struct("<4sHHI")  # the magic, the format, the encoder, and the CRC-32 of the code
HEADER_BYTES = _HEADER.size
TEMPLATE_BYTES = HEADER_BYTES + CODE_BYTES


class TemplateError(IrisfastError, ValueError):
    """Bytes are no template, are cut off or damaged, or come from another encoder."""


class Template:
    """The code of one iris. It is biometric data, from which its owner can be recognised.

    `encode` makes one, `bytes(template)` gives its 1,552 bytes, and `from_bytes` reads them back.
    Templates are equal if their bytes are; use `compare` to learn whether they are of one eye.
    """

    __slots__ = ("_code",)
    _code: bytes

    def __init__(self, data: bytes | bytearray | memoryview) -> None:
        """The same as `from_bytes`."""
        self._code = _read_code(data)

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Read a stored template.

        Args:
            data: What `bytes(template)` gave, on any machine.

        Returns:
            The template.

        Raises:
            TemplateError: `data` is no template, is cut off or damaged, or is of another encoder.
        """
        return cls(data)

    def __bytes__(self) -> bytes:
        return _HEADER.pack(MAGIC, FORMAT_VERSION, ENCODER, zlib.crc32(self._code)) + self._code

    def __eq__(self, other: object) -> bool:
        return self._code == other._code if isinstance(other, Template) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._code)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (bytes(self),)

    def __repr__(self) -> str:
        return f"<Template of encoder {ENCODER}, with {usable_share(self._code):.0%} of its bits usable>"


def encode(image: ImageLike, seg: Segmentation | None = None) -> Template:
    """Turn a picture of an eye into a template that can be stored and compared.

    Args:
        image: As for `segment`.
        seg: The eye in `image`. By default, `segment(image)` finds it.

    Returns:
        The template. The same picture and `seg` give the same bytes on every processor.

    Raises:
        IrisNotFoundError: There is no eye, or too little of the iris's pattern shows.
        ImageError: The input is not a picture that can be read.
        ArgumentError: `seg` is not a segmentation of an image of this size.
    """
    if seg is None:
        seg = segment(grey := as_grey(image))
    elif isinstance(seg, Segmentation):
        grey = grey_for(image, seg.shape)
    else:
        raise ArgumentError(f"seg must be what `segment` returns, not {type(seg).__name__}")
    labels, top, left, _ = seg.region
    code = encode_iris(grey, labels, seg.pupil, seg.iris, top, left)
    if not usable_share(code):
        raise IrisNotFoundError("too little of the iris's pattern shows to encode it", "hidden")
    template = Template.__new__(Template)
    template._code = code
    return template


def _read_code(data: bytes | bytearray | memoryview) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TemplateError(f"a template is read from bytes, not from {type(data).__name__}")
    data = bytes(data)
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise TemplateError("these bytes are not an irisfast template")
    if len(data) >= HEADER_BYTES:
        _, version, encoder, checksum = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION:
            raise TemplateError(
                f"the template has format {version}; this irisfast reads format {FORMAT_VERSION}"
            )
        if encoder != ENCODER:
            raise TemplateError(
                f"the template is of encoder {encoder}, and cannot be compared with encoder {ENCODER}'s"
            )
    if len(data) != TEMPLATE_BYTES:
        fault = "cut off" if len(data) < TEMPLATE_BYTES else "too long"
        raise TemplateError(f"the template is {fault}: it has {len(data):,} bytes, not {TEMPLATE_BYTES:,}")
    code = data[HEADER_BYTES:]
    if zlib.crc32(code) != checksum:
        raise TemplateError("the template is damaged: its checksum is wrong")
    # A code that understated its redundancy would match strangers.
    if with_redundancy(code) != code or not usable_share(code):
        raise TemplateError("the template is damaged: the encoder cannot have made it")
    return code
