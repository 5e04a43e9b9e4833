"""Every public kernel and method, and both file readers, on odd sizes, strides and extreme values."""

import random

import pytest
from fuzzing import targets
from fuzzing.arguments import KERNELS
from hypothesis import given, settings
from hypothesis import strategies as st

from irisfast.methods import METHODS

LENGTH = 160
CASES = [
    *((targets.kernel, name) for name in KERNELS),
    *((targets.method, name) for name in METHODS),
    *((targets.model_file, name) for name in targets.TRAINED),
    (targets.image_file,),
    (targets.template,),
    (targets.iso_record,),
]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join([case[0].__name__, *case[1:]]))


@each_case
@settings(max_examples=30)
@given(st.binary(min_size=LENGTH, max_size=LENGTH))
def test_hostile_input_gets_an_answer_or_a_refusal(case, data):
    target, *name = case
    target(data, *name)


@each_case
def test_the_inputs_reach_both_the_checks_and_the_code_behind_them(case):
    target, *name = case
    rng, seen = random.Random(0), set()
    for _ in range(500):
        seen.add(target(rng.randbytes(LENGTH), *name))
        if len(seen) == 2:
            break
    assert seen == {True, False}, "tests/fuzzing/arguments.py must learn this kernel's arguments"
