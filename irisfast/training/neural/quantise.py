"""Between a network in PyTorch and the 8-bit layers of a model file."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from irisfast.models.network import INPUT_UNIT, LIGHT_GROUP, LIGHT_SUM, OUTPUT, UP, WEIGHT_LIMIT, StoredLayer
from irisfast.training.neural.modules import Layer, Network, folded

# Clipping the rarest activations buys finer steps for all the others.
CLIPPED_SHARE = 2e-6


def _channels(values: Tensor) -> Tensor:
    return values[:, None, None, None]


def _outputs_first(layer: Layer, weights: Tensor) -> Tensor:
    return weights.transpose(0, 1) if layer.kind == UP else weights


def _finest_steps(weights: Tensor) -> Tensor:
    """For each output channel, such that the rounded weights take the core's fastest path."""
    steps = weights.abs().amax((1, 2, 3)).clamp(min=1e-4) / WEIGHT_LIMIT
    if weights.shape[1] % LIGHT_GROUP:
        return steps
    quads = weights.permute(0, 2, 3, 1).reshape(len(weights), -1, LIGHT_GROUP // 4, 2, 2)
    heaviest = torch.cat([quads, -quads], 1).relu().sum((2, 4)).amax((1, 2))
    return steps.maximum(heaviest / (LIGHT_SUM - LIGHT_GROUP / 4))  # rounding adds up to a half to each


@torch.no_grad()
def quantise(network: Network, images: Tensor) -> list[StoredLayer]:
    """Folds batch norm into the weights and rounds them. `images` set the range of each activation."""
    tensors = network.eval().tensors(images)
    units, stored = [INPUT_UNIT], []
    parts: Any = zip(network.layers, network.convolutions, network.norms, tensors[1:], strict=True)
    for layer, convolution, norm, activations in parts:
        weights, bias = convolution.weight, convolution.bias
        if layer.kind != OUTPUT:
            weights, bias = folded(layer, convolution, norm)
        weights = _outputs_first(layer, weights)
        step = _finest_steps(weights)
        rounded = (weights / _channels(step)).round()
        # Inputs are not centred, so rounding errors would shift each output's mean.
        error = (weights - rounded * _channels(step)).sum((2, 3)) / (4 if layer.kind == UP else 1)
        bias = bias + error @ tensors[layer.source].mean((0, 2, 3))
        top = activations.flatten().topk(1 + int(CLIPPED_SHARE * activations.numel())).values[-1]
        units.append(max(float(top), 1e-2) / 255)
        arrays = rounded.numpy().astype(np.int8), (step * units[layer.source]).numpy(), bias.numpy()
        stored.append(StoredLayer(layer.kind, layer.source, layer.skip, units[-1], *arrays))
    return stored


@torch.no_grad()
def dequantise(stored: list[StoredLayer], images: Tensor) -> Network:
    """A trainable network that computes what `stored` does, with batch norm measured on `images`."""
    network = Network([Layer(s.kind, s.weights.shape[1], len(s.weights), s.source, s.skip) for s in stored])
    units = [INPUT_UNIT] + [each.unit for each in stored]
    parts: Any = list(zip(network.layers, network.convolutions, network.norms, stored, strict=True))
    for layer, convolution, norm, each in parts:
        weights = torch.tensor(each.weights) * _channels(torch.tensor(each.scale)) / units[layer.source]
        convolution.weight.copy_(_outputs_first(layer, weights))
        (convolution if layer.kind == OUTPUT else norm).bias.copy_(torch.tensor(each.bias))
        if layer.kind != OUTPUT:
            norm.running_var.fill_(1 - norm.eps)
    tensors = network.eval().tensors(images)
    for layer, convolution, norm, _ in parts:
        if layer.kind != OUTPUT:
            variance, mean = torch.var_mean(convolution(tensors[layer.source]), (0, 2, 3))
            norm.running_mean.copy_(mean)
            norm.running_var.copy_(variance)
            norm.weight.copy_((variance + norm.eps).sqrt())
            norm.bias.add_(mean)
    return network
