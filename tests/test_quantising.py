"""The core's inference and the quantised weights, against PyTorch."""

import numpy as np
import pytest
import torch
from test_network import CASES, WHOLE, eye

from irisfast._core.network import Network
from irisfast.models import shipped_model
from irisfast.models.network import INPUT_UNIT, read_layers
from irisfast.training.neural import modules
from irisfast.training.neural.quantise import dequantise, quantise


def standardised(grey):
    centred = grey - grey.mean()
    z = centred / (1.25 * abs(centred).mean() + 0.5)
    return torch.tensor(z.clip(-4, 127 * INPUT_UNIT), dtype=torch.float32)[None, None]


def assert_close_to_torch(layers, network, grey):
    with torch.no_grad():
        expected = network.eval()(standardised(grey))
    for ours, theirs in zip(Network(layers)(grey, WHOLE, grey.shape), expected, strict=True):
        theirs = theirs[0].numpy()
        assert ours.shape == theirs.shape
        assert np.linalg.norm(ours - theirs) < 0.06 * np.linalg.norm(theirs)


@pytest.mark.parametrize(("name", "shape"), CASES)
def test_shipped_networks_agree_with_pytorch(isa, name, shape):
    layers, grey = read_layers(shipped_model("neural"), name), eye(shape)
    assert_close_to_torch(layers, dequantise(layers, standardised(eye((128, 128)))), grey)


@pytest.mark.parametrize("architecture", [modules.LOCATOR, modules.SEGMENTER])
def test_quantising_keeps_a_networks_output(architecture):
    torch.manual_seed(0)
    network, grey = modules.Network(architecture), eye((128, 128))
    for _ in range(5):  # moves batch norm off its trivial start
        network(standardised(grey))
    assert_close_to_torch(quantise(network, standardised(grey)), network, grey)


def test_quantised_weights_add_up_within_16_bits():
    torch.manual_seed(0)
    for each in quantise(modules.Network(modules.LOCATOR), standardised(eye((32, 32)))):
        groups = each.weights.astype(int).transpose(0, 2, 3, 1).reshape(-1, 16)
        for half in (groups[:, np.arange(16) % 4 < 2], groups[:, np.arange(16) % 4 >= 2]):
            assert 2**14 < 255 * max(half.clip(0).sum(1).max(), (-half).clip(0).sum(1).max()) < 2**15
