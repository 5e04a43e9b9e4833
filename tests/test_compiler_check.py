import shutil
import subprocess
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[1] / "cmake" / "compiler.cmake"
pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="needs cmake")


def configure(name, version):
    settings = [f"-DCMAKE_CXX_COMPILER_ID={name}", f"-DCMAKE_CXX_COMPILER_VERSION={version}"]
    return subprocess.run(["cmake", *settings, "-P", CHECK], capture_output=True, text=True)


@pytest.mark.parametrize("compiler", ["MSVC 19.40", "GNU 11.4.0", "Clang 13.0.1", "AppleClang 14.0.3"])
def test_an_unsupported_compiler_is_told_which_ones_work(compiler):
    result = configure(*compiler.split())
    assert result.returncode != 0
    assert all(text in result.stderr for text in (compiler, "GCC 12", "Clang 14", "clang-cl"))


@pytest.mark.parametrize("compiler", ["GNU 12.1.0", "Clang 14.0.0", "AppleClang 17.0.0"])
def test_a_supported_compiler_passes(compiler):
    assert configure(*compiler.split()).returncode == 0
