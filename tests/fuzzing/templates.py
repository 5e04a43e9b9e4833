"""The template reader, and the comparison of whatever it lets through."""

import struct
import zlib
from functools import cache

import irisfast
from fuzzing.choices import Choices
from irisfast._core.codes import Shelf, compare_codes, with_redundancy
from irisfast.recognition.codes import HEADER_BYTES, TemplateError
from irisfast.synthetic import Scene, render


@cache
def sound():
    eye = render(Scene(width=120, height=90, iris_radius=36))
    return irisfast.encode(eye.image, eye.truth)


def template(data):
    """A template with damaged bytes, whose checks may have been made to fit, so that it goes further."""
    choices, content = Choices(data), bytearray(bytes(sound()))
    for _ in range(choices.byte() % 4):
        start = choices.pick((choices.byte() % HEADER_BYTES, len(content) - 4, 6 * choices.byte()))
        length = min(choices.pick((1, 4, 64, 1024)), len(content) - start)
        content[start : start + length] = bytes([choices.byte()]) * length
    code = bytes(content[HEADER_BYTES:])
    if choices.byte() % 2:
        code = with_redundancy(code)
    if choices.byte() % 4:
        content[HEADER_BYTES - 4 :] = struct.pack("<I", zlib.crc32(code)) + code
    if choices.is_wild():
        content = (2 * content)[: 8 * choices.byte()]

    # A gallery's rows reach the search unchecked.
    shelf = Shelf(2)
    shelf.put(0, [code, sound()._code])
    for place, evidence, shift in zip(*shelf.search(code, 0, 2, choices.byte() / 64, 0), strict=True):
        assert compare_codes(code, shelf.code(place)) == (evidence, shift)

    try:
        read = irisfast.Template.from_bytes(content)
    except TemplateError:
        return False
    assert bytes(read) == content
    match = irisfast.compare(read, sound())
    assert 0 <= match.distance <= 0.5 and 0 <= match.false_match_rate <= 1
    return True
