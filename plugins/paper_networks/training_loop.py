"""The one training loop of the first paper's networks: mean absolute error, shuffled batches, a fixed epoch count.

The weights are those after the last epoch. Validation rows only draw a curve.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from cropyield_desktop.plugin import Training

from .._shared.networks import optimizer
from .phase_net import PhaseNet
from .stacked_net import StackedNet
from .training_step import Batch, as_cuda_graph, check_against_plain, gradient_step

# So that Cancel works within a long epoch.
_REPORT_EVERY_BATCHES = 100


def train(
    nets: Sequence[PhaseNet],
    seeds: Sequence[int],
    *,
    examples: tuple[np.ndarray, np.ndarray],
    validation: tuple[np.ndarray, np.ndarray] | None,
    chosen: Mapping[str, Any],
    training: Training,
    kg_ha_per_unit: float,
) -> None:
    """Train the nets in place, side by side, each with its own seed's order of rows and dropout.

    `examples` and `validation` are inputs, row × input, with standardised yields. Losses are reported in kg/ha.
    """
    device = training.device
    stack = StackedNet(nets, device)
    batches = _Batches(_on_device(examples, device), seeds, chosen, sum(stack.dropout_widths))
    held_out = _on_device(validation, device) if validation else None
    update = optimizer(stack.flat_weights, chosen["optimizer"], chosen["learning_rate"])
    step = gradient_step(stack)
    if device == "cuda":
        example = batches.first_without_dropout()
        step = as_cuda_graph(step, example)
        check_against_plain(nets, step, example)

    epochs = chosen["epochs"]
    for epoch in range(epochs):
        # Summed on the device, since reading a GPU's loss would make every step wait for it.
        total_loss = torch.zeros((), dtype=torch.float32, device=device)
        for number, batch in enumerate(batches.shuffled(), start=1):
            loss, gradient = step(*batch)
            update(gradient)
            total_loss += loss
            if number % _REPORT_EVERY_BATCHES == 0:
                training.report(epoch, epochs)
        losses = {"training_loss": total_loss.item() / batches.count / len(nets) * kg_ha_per_unit}
        if held_out:
            losses["validation_loss"] = _mean_absolute_error(stack, *held_out) * kg_ha_per_unit
        training.report(epoch + 1, epochs, **losses)
    stack.copy_weights_to(nets)


class _Batches:
    """The training rows in batches of one shape, so that a step can be replayed. Rows of no weight pad the last."""

    def __init__(
        self, examples: tuple[Tensor, Tensor], seeds: Sequence[int], chosen: Mapping[str, Any], dropout_width: int
    ) -> None:
        self._inputs, self._targets = examples
        self._device = self._inputs.device
        self._generators = [torch.Generator(self._device).manual_seed(seed) for seed in seeds]
        self._kept_share = 1 - chosen["dropout"]
        self._dropout_width = dropout_width
        row_count = len(self._inputs)
        batch_size = chosen["batch_size"]
        self.count = math.ceil(row_count / batch_size)
        # All three are batch × row.
        places = torch.arange(self.count * batch_size, device=self._device).view(self.count, batch_size)
        is_real = places < row_count
        self._row_weights = is_real / is_real.sum(1, keepdim=True)
        self._places = places % row_count

    def shuffled(self) -> Iterator[Batch]:
        """One epoch's batches. All its draws are made at once, to keep them out of the steps."""
        rows = self._draw_rows()
        dropout = self._draw_dropout()
        return zip(self._inputs[rows], self._targets[rows], self._row_weights, dropout, strict=True)

    def first_without_dropout(self) -> Batch:
        """The first rows as a batch that is the same for every net. It makes no draw."""
        rows = self._places[0].expand(len(self._generators), -1)
        dropout = self._inputs.new_ones(*rows.shape, self._dropout_width)
        return self._inputs[rows], self._targets[rows], self._row_weights[0], dropout

    def _draw_rows(self) -> Tensor:
        """Batch × net × row: positions among the training rows."""
        orders = [torch.randperm(len(self._inputs), generator=each, device=self._device) for each in self._generators]
        return torch.stack([order[self._places] for order in orders], dim=1)

    def _draw_dropout(self) -> Tensor:
        """Batch × net × row × value: 0 for a dropped value, and for the others the factor that makes up for it."""
        shape = (*self._places.shape, self._dropout_width)
        draws = torch.stack(
            [torch.rand(shape, generator=each, device=self._device) for each in self._generators], dim=1
        )
        return draws.lt_(self._kept_share).div_(self._kept_share)


def _on_device(examples: tuple[np.ndarray, np.ndarray], device: str) -> tuple[Tensor, Tensor]:
    inputs, targets = examples
    return (
        torch.tensor(inputs, dtype=torch.float32, device=device),
        torch.tensor(targets, dtype=torch.float32, device=device),
    )


@torch.no_grad()
def _mean_absolute_error(stack: StackedNet, inputs: Tensor, targets: Tensor) -> float:
    """Over all nets and rows, without dropout."""
    net_count = len(stack.flat_weights)
    errors = stack(inputs.expand(net_count, -1, -1)) - targets
    return errors.abs().mean().item()
