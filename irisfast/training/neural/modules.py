"""The two networks in PyTorch."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from irisfast.models.network import DOWN, OUTPUT, SAME, UP


@dataclass(frozen=True)
class Layer:
    """`source` and `skip` count tensors as StoredLayer does."""

    kind: int
    inputs: int
    outputs: int
    source: int
    skip: int = 0


def u_net(patch: int, widths: tuple[int, ...], rises: tuple[int, ...], verdict: bool) -> list[Layer]:
    """Halves the size for each of `widths` after the first, then doubles it for each width in `rises`.

    The first layer sees each square of `patch` x `patch` pixels as the channels of one cell. Widths
    are multiples of 16, the outputs' too, because that is what fills the core's vectors.
    """
    layers: list[Layer] = []
    channels = [patch**2]

    def add(kind: int, outputs: int, source: int | None = None, skip: int = 0) -> int:
        source = len(layers) if source is None else source
        layers.append(Layer(kind, channels[source], outputs, source, skip))
        channels.append(outputs)
        return len(layers)

    stages = [add(SAME, widths[0])]
    for width in widths[1:]:
        add(DOWN, width)
        stages.append(add(SAME, width))
    top = stages.pop()
    if verdict:
        add(OUTPUT, 16)
    else:
        top = add(SAME, widths[-1])
    for skip, width in zip(stages[::-1], rises, strict=False):
        add(UP, channels[skip], top, skip)
        top = add(SAME, width)
    add(OUTPUT, 16)
    return layers


LOCATOR = u_net(4, (32, 48, 64), rises=(48,), verdict=False)
SEGMENTER = u_net(2, (16, 32, 64, 64, 96), rises=(64, 64, 32, 32), verdict=True)


def _convolution(layer: Layer) -> nn.Module:
    if layer.kind == OUTPUT:
        return nn.Conv2d(layer.inputs, layer.outputs, 1)
    if layer.kind == UP:
        return nn.ConvTranspose2d(layer.inputs, layer.outputs, 2, 2, bias=False)
    return nn.Conv2d(layer.inputs, layer.outputs, 3, 2 if layer.kind == DOWN else 1, 1, bias=False)


def folded(layer: Layer, convolution: Any, norm: Any) -> tuple[Tensor, Tensor]:
    """The weights and bias that do the work of a convolution and its fixed batch norm."""
    gain = norm.weight / (norm.running_var + norm.eps).sqrt()
    per_output = gain[:, None, None] if layer.kind == UP else gain[:, None, None, None]
    return convolution.weight * per_output, norm.bias - gain * norm.running_mean


def _with_norm_folded(layer: Layer, convolution: nn.Module, norm: nn.Module, source: Tensor) -> Tensor:
    """A quarter faster to train than the two apart."""
    if layer.kind == UP:
        return nn.functional.conv_transpose2d(source, *folded(layer, convolution, norm), 2)
    return nn.functional.conv2d(source, *folded(layer, convolution, norm), 2 if layer.kind == DOWN else 1, 1)


class Network(nn.Module):
    def __init__(self, layers: list[Layer]) -> None:
        super().__init__()
        self.layers = layers
        self.convolutions = nn.ModuleList(map(_convolution, layers))
        self.norms = nn.ModuleList(
            nn.Identity() if layer.kind == OUTPUT else nn.BatchNorm2d(layer.outputs) for layer in layers
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def tensors(self, images: Tensor) -> list[Tensor]:
        """The input and every layer's activations, for standardised Nx1xHxW images."""
        cells = nn.functional.pixel_unshuffle(images, math.isqrt(self.layers[0].inputs))
        tensors = [cells.contiguous(memory_format=torch.channels_last)]
        for layer, convolution, norm in zip(self.layers, self.convolutions, self.norms, strict=True):
            source = tensors[layer.source]
            is_fixed = layer.kind != OUTPUT and not self.training
            x = _with_norm_folded(layer, convolution, norm, source) if is_fixed else norm(convolution(source))
            if layer.skip:
                x = x.add_(tensors[layer.skip])
            tensors.append(x if layer.kind == OUTPUT else x.relu_())
        return tensors

    def forward(self, images: Tensor) -> list[Tensor]:
        tensors = self.tensors(images)[1:]
        return [x for layer, x in zip(self.layers, tensors, strict=True) if layer.kind == OUTPUT]
