"""python -m fuzzing TARGET [libFuzzer's options]: see scripts/release.d/60-fuzz."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import atheris

with atheris.instrument_imports(include=["irisfast"]):
    import irisfast.image
    from fuzzing import targets

    # The readers are otherwise imported on first use, too late to be instrumented.
    for reader in iter_modules(irisfast.image.__path__, "irisfast.image."):
        import_module(reader.name)

target = getattr(targets, sys.argv.pop(1))
atheris.Setup(sys.argv, lambda data: target(data) and None)
atheris.Fuzz()
