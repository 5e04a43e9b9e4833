"""Writes a neural model whose segmenter is the mean of a model's and of one that was fine-tuned from it.

python scripts/blend_models.py FIRST TUNED OUT

The mean keeps most of what fine-tuning gained, and loses less elsewhere. The locator is FIRST's.
"""

import sys

import numpy as np
import torch

from irisfast import Model, load_model
from irisfast.models.network import CALIBRATION, OUTPUT, read_layers, store_layers
from irisfast.training.neural.crops import draw_crop
from irisfast.training.neural.modules import folded
from irisfast.training.neural.quantise import dequantise, quantise
from irisfast.training.neural.rendered import rendered_example

first, tuned = models = [load_model(path) for path in sys.argv[1:3]]
rng = np.random.default_rng(0)
crops = [draw_crop(rendered_example(rng, wide=False), rng, 1).image for _ in range(128)]
images = torch.tensor(np.stack(crops))[:, None].float()
mean, other = (dequantise(read_layers(model, "segmenter"), images) for model in models)
with torch.no_grad():
    for index, layer in enumerate(mean.layers):
        pairs = [(network.convolutions[index], network.norms[index]) for network in (mean, other)]
        parts = [(c.weight, c.bias) if layer.kind == OUTPUT else folded(layer, c, norm) for c, norm in pairs]
        weights, bias = (torch.stack(each).mean(0) for each in zip(*parts, strict=True))
        convolution, norm = pairs[0]
        convolution.weight.copy_(weights)
        if layer.kind != OUTPUT:
            norm.reset_parameters()
            norm.running_var.fill_(1 - norm.eps)
        (convolution if layer.kind == OUTPUT else norm).bias.copy_(bias)
arrays = dict(first.arrays) | store_layers("segmenter", quantise(mean, images))
arrays[CALIBRATION] = (first.arrays[CALIBRATION] + tuned.arrays[CALIBRATION]) / 2
Model("neural", arrays).save(sys.argv[3])
