import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from irisfast._core import simd

# Some tests use the benchmarks' pictures. Last on the path, so that the checkout cannot hide an
# installed irisfast.
sys.path.append(str(Path(__file__).parents[1]))

# `scripts/test --training` installs PyTorch.
collect_ignore = [] if find_spec("torch") else ["test_neural_training.py", "test_quantising.py"]

# The isa fixture only selects an instruction set, so it can serve all of a test's examples.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# PyTorch's threads spin while they wait for each other, which is very slow on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture
def use_isa():
    """A function that switches the instruction set until the test ends."""
    before = simd.active()
    yield simd.use
    simd.use(before)


@pytest.fixture(params=simd.supported())
def isa(request, use_isa):
    """Runs the test once on each instruction set that this processor has."""
    use_isa(request.param)
    return request.param


@pytest.fixture(scope="session")
def eyes():
    """The folder of real, labelled sets."""
    if not os.environ.get("IRISFAST_EYES"):
        pytest.skip("IRISFAST_EYES names no folder of real eyes")
    return Path(os.environ["IRISFAST_EYES"])
