"""The stubs of the extension against the extension itself."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import irisfast
from irisfast import _core, kernels

PACKAGE = Path(irisfast.__file__).parent
STUBS = sorted(path for path in (PACKAGE / "_core").glob("*.pyi") if path.stem != "__init__")
# A bound class has pybind11's metaclass, which no stub can name, and its private markers.
PYBIND11_DETAILS = [r".*\._+pybind11_.*"] + [
    f"irisfast._core.{stub.stem}.{name}"
    for stub in STUBS
    for name, value in vars(getattr(_core, stub.stem)).items()
    if isinstance(value, type) and f"class {name}" in stub.read_text()
]


def parameters(function):
    """Names, which of them are keyword-only, and which have defaults."""
    arguments = function.args
    optional = len(arguments.defaults), [default is not None for default in arguments.kw_defaults]
    return [a.arg for a in arguments.args], [a.arg for a in arguments.kwonlyargs], optional


def bound_signature(function):
    """pybind11 lists the parameters when it refuses a call. A docstring's may be the stub's own."""
    try:
        function(no_such_argument=0)
    except TypeError as error:
        found = re.search(r"1\. (\(.*\)) -> ", str(error))
    line = "f" + re.sub(r"<[^<>]*>|\w+(::\w+)+", "_", found[1])
    return ast.parse(f"def {line}: ...").body[0]


def test_stubtest_passes(tmp_path):
    assert (PACKAGE / "py.typed").is_file()
    # Only the stubs are under test here; scripts/lint checks the modules that they import.
    (tmp_path / "mypy.ini").write_text("[mypy]\nfollow_imports = silent\nignore_missing_imports = true\n")
    (tmp_path / "allowed").write_text("\n".join(PYBIND11_DETAILS))
    options = ["--mypy-config-file", tmp_path / "mypy.ini", "--allowlist", tmp_path / "allowed"]
    command = [sys.executable, "-m", "mypy.stubtest", *options, "--ignore-unused-allowlist", "irisfast._core"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_submodule_has_a_stub():
    assert {name for name in vars(_core) if not name.startswith("_")} == {stub.stem for stub in STUBS}


@pytest.mark.parametrize("stub", STUBS, ids=lambda stub: stub.stem)
def test_parameters_match_the_bindings(stub):
    """stubtest cannot see the parameters of pybind11 functions."""
    module = getattr(_core, stub.stem)
    declared = [node for node in ast.parse(stub.read_text()).body if isinstance(node, ast.FunctionDef)]
    bound = {node.name: parameters(bound_signature(getattr(module, node.name))) for node in declared}
    assert {node.name: parameters(node) for node in declared} == bound


@pytest.mark.parametrize("stub", STUBS, ids=lambda stub: stub.stem)
def test_help_shows_what_the_stub_documents(stub):
    for node in ast.parse(stub.read_text()).body:
        if isinstance(node, ast.FunctionDef) and node.name in kernels.__all__ and ast.get_docstring(node):
            signature, text = getattr(kernels, node.name).__doc__.split("\n", 1)
            assert not re.search(r"\bobject\b", signature)
            for name in (argument.arg for argument in node.args.args + node.args.kwonlyargs):
                assert f"{name}: " in signature
                assert f"\n    {name}: " in text
