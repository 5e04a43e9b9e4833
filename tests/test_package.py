"""What importing irisfast gives and leaves alone, and the parameters of its methods."""

import platform
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from irisfast import ArgumentError
from irisfast.methods import METHODS, Daugman, GraphCut, Neural, Svdd
from irisfast.methods.graphcut import EyelashCut

CSRC = Path(__file__).parents[1] / "csrc"
# Prints whether a large block gets a mapping of its own, as it does until glibc is retuned.
IS_MAPPED = """
import ctypes, numpy
libc = ctypes.CDLL(None)
libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
# A gap in the heap, as imports may leave, must not matter.
*gap, fence = [libc.malloc(60_000) for _ in range(250)]
for block in gap:
    libc.free(block)
{setup}
class Info(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in "a b c mapped e f g h i j".split()]
libc.mallinfo.restype = Info
before = libc.mallinfo().mapped
blocks = [libc.malloc(6 << 20) for _ in range(4)]
print(libc.mallinfo().mapped > before)
"""


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "name",
    ["datasets.read_samples", "exports.FORMATS", "image.as_grey", "synthetic.render", "measures.quality"],
)
def test_documented_submodules_need_only_the_bare_import(name):
    assert printed(f"import irisfast; print(bool(irisfast.{name}))") == "True\n"


def test_the_classical_methods_are_loaded_on_first_use():
    is_loaded = "print('irisfast.stages.closeup' in sys.modules)"
    for use in "METHODS['wildes']", "Wildes", "wildes.Wildes":
        assert (
            printed(f"import sys, irisfast; {is_loaded}; irisfast.methods.{use}; {is_loaded}")
            == "False\nTrue\n"
        )
    assert [method.name for method in METHODS.values()] == list(METHODS)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="looks at glibc's allocator")
def test_only_our_own_processes_retune_the_allocator():
    if printed(IS_MAPPED.format(setup="")) != "True\n":
        pytest.skip("another allocator is in use")
    assert printed(IS_MAPPED.format(setup="import irisfast")) == "True\n"
    ours = "from irisfast.batch.process import prepare_process; prepare_process()"
    assert printed(IS_MAPPED.format(setup=ours)) == "False\n"


def test_no_folders_of_the_core_include_each_other():
    uses = {
        (path.parent.name, other)
        for path in CSRC.glob("*/*.[ch]pp")
        for other in re.findall(r'#include "(\w+)/', path.read_text())
        if other != path.parent.name
    }
    assert ("imgproc", "geometry") in uses
    assert not {(a, b) for a, b in uses if (b, a) in uses}


@pytest.mark.parametrize("kind", [*map(type, METHODS.values()), EyelashCut])
@pytest.mark.parametrize("wrong", [float("nan"), "3"])
def test_every_parameter_is_checked_by_name(kind, wrong):
    for each in fields(kind):
        with pytest.raises(ArgumentError, match=f"{kind.__name__}: {each.name} must be"):
            kind(**{each.name: wrong})


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Svdd, "proposals", 0),
        (Daugman, "pupil_contrast", 0),
        (GraphCut, "rays", 0),
        (GraphCut, "edge", 0),
        (GraphCut, "smoothness", -1),
        (GraphCut, "max_eccentricity", 2),
        (Neural, "candidates", 1.5),
        (Neural, "max_slip", -1),
    ],
)
def test_a_parameter_out_of_range_is_refused(kind, name, value):
    with pytest.raises(ArgumentError, match=name):
        kind(**{name: value})
