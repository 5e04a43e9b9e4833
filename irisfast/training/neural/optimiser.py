"""Muon for the convolutions, and AdamW for the few parameters that are not matrices."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from irisfast.training.neural.modules import Network

MOMENTUM = 0.92
WEIGHT_DECAY = 0.08
# Coefficients of the Newton-Schulz iteration that drives every singular value towards one.
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
# The typical size of an AdamW update, so that one learning rate serves both.
UPDATE_SIZE = 0.2


def _orthogonalised(matrix: Tensor) -> Tensor:
    """With entries of root mean square about one."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    x = matrix / (matrix.norm() + 1e-12)
    a, b, c = NEWTON_SCHULZ
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    scaled: Tensor = x * x.shape[1] ** 0.5
    return scaled


class Optimiser:
    def __init__(self, network: Network) -> None:
        hidden: Iterable[Any] = (each for each in network.convolutions if each.bias is None)
        self.kernels: list[Tensor] = [each.weight for each in hidden]
        self.momenta = [torch.zeros_like(kernel) for kernel in self.kernels]
        others = [each for each in network.parameters() if all(each is not k for k in self.kernels)]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Applies the gradients and clears them."""
        for kernel, momentum in zip(self.kernels, self.momenta, strict=True):
            assert kernel.grad is not None
            momentum.mul_(MOMENTUM).add_(kernel.grad)
            ahead = kernel.grad.add_(momentum, alpha=MOMENTUM).permute(0, 2, 3, 1)
            update = _orthogonalised(ahead.flatten(1)).reshape(ahead.shape).permute(0, 3, 1, 2)
            kernel.mul_(1 - rate * WEIGHT_DECAY).sub_(update, alpha=rate * UPDATE_SIZE)
            kernel.grad = None
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        self.adam.zero_grad()

    def state(self) -> dict[str, Tensor]:
        """Tensors by name, for a checkpoint."""
        state = {f"momentum.{i}": momentum for i, momentum in enumerate(self.momenta)}
        for i, moments in self.adam.state_dict()["state"].items():
            state |= {f"adam.{i}.{name}": value for name, value in moments.items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        adam = self.adam.state_dict()
        for key, value in state.items():
            group, index, *name = key.split(".")
            if group == "momentum":
                self.momenta[int(index)].copy_(value)
            else:
                adam["state"].setdefault(int(index), {})[name[0]] = value
        self.adam.load_state_dict(adam)
