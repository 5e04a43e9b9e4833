"""python -m fuzzing TARGET [libFuzzer's options]: see scripts/release.d/60-fuzz."""

import sys

import atheris

with atheris.instrument_imports(include=["irisfast"]):
    from fuzzing import targets

target = getattr(targets, sys.argv.pop(1))
atheris.Setup(sys.argv, lambda data: target(data) and None)
atheris.Fuzz()
