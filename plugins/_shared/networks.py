"""Seeding and optimizers for the torch models."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

_SEEDING = threading.RLock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Modules made inside take their starting weights from this seed."""
    # The generator is global, so two threads take turns with it.
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def optimizer(flat: Tensor, name: str, rate: float) -> Callable[[Tensor], None]:
    """torch.optim's updates at their defaults. Its classes are slow to import, and slow to call on so small a net."""
    weights = flat.detach()
    mean, square, count = torch.zeros_like(weights), torch.zeros_like(weights), weights.new_zeros(())

    def adam(gradient: Tensor) -> None:
        count.add_(1)
        settings: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "weight_decay": 0.0, "eps": 1e-8, "amsgrad": False}
        torch._fused_adam_([weights], [gradient], [mean], [square], [], [count], lr=rate, maximize=False, **settings)

    def rmsprop(gradient: Tensor) -> None:
        weights.addcdiv_(gradient, square.lerp_(gradient**2, 0.01).sqrt().add_(1e-8), value=-rate)

    def sgd(gradient: Tensor) -> None:
        weights.add_(gradient, alpha=-rate)

    return {"adam": adam, "rmsprop": rmsprop, "sgd": sgd}[name]
