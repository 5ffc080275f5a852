"""The regional paper's network, and its training."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from .._shared.networks import optimizer, seeded

_BATCH_ROWS = 128
_BATCHES_PER_EPOCH = 40
_LEARNING_RATE = 0.002
_WEIGHT_DECAY = 0.001
_CURVE_ROWS = 2000
# The network that is kept is a running mean of the one being trained, which evens out the last batches' luck.
_AVERAGING = 0.02


@dataclass(frozen=True)
class Inputs:
    sequence: Tensor
    mask: Tensor
    features: Tensor
    targets: Tensor
    weights: Tensor

    def take(self, rows: Tensor | np.ndarray) -> "Inputs":
        return Inputs(*(values[rows] for values in vars(self).values()))


class AutoencoderNet(nn.Module):
    def __init__(self, channels: int, features: int, window: int, latent: int, dropout: float) -> None:
        super().__init__()
        self.window = window
        self.encoder, self.decoder = (
            nn.LSTM(channels, latent, batch_first=True),
            nn.LSTM(latent, latent, batch_first=True),
        )
        self.rebuild = nn.Linear(latent, channels)
        self.regressor = nn.Sequential(
            nn.Linear(latent + features, 4 * latent), nn.ReLU(), nn.Dropout(dropout),
            nn.Linear(4 * latent, 2 * latent), nn.ReLU(), nn.Dropout(dropout),
            nn.Linear(2 * latent, 1),
        )  # fmt: skip

    def forward(self, sequence: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """The rebuilt last years of the sequence, and the yield."""
        latent = self.encoder(sequence[:, -self.window :])[0][:, -1]
        rebuilt = self.rebuild(self.decoder(latent[:, None].expand(-1, self.window, -1))[0])
        return rebuilt, self.regressor(torch.cat([latent, features], 1))[:, 0]

    def errors(self, inputs: Inputs) -> dict[str, Tensor]:
        rebuilt, predicted = self(inputs.sequence, inputs.features)
        present = inputs.mask[:, -self.window :, None].expand_as(rebuilt)
        pairs = {
            "autoencoder": (rebuilt - inputs.sequence[:, -self.window :], present),
            "regressor": (predicted - inputs.targets, inputs.weights),
        }
        return {
            f"{part}_{measure}": (weights * errors.abs() ** power).sum() / weights.sum().clamp(min=1e-9)
            for part, (errors, weights) in pairs.items()
            for measure, power in (("mse", 2), ("mae", 1))
        }


def train(
    make: Callable[[], AutoencoderNet],
    rows: Inputs,
    validation: Inputs | None,
    epochs: int,
    seed: int,
    report: Callable[[int], None],
) -> tuple[AutoencoderNet, list[dict[str, float]]]:
    """The averaged network, and with validation rows each epoch's errors on both sets. An epoch is 40 batches."""
    device, curves = rows.targets.device, []
    with seeded(seed):
        net, kept = make().to(device), make().to(device).eval()
        flat = nn.utils.parameters_to_vector(net.parameters()).detach()
        averaged = flat.clone()
        # Both networks now read their weights from these buffers.
        nn.utils.vector_to_parameters(flat, net.parameters())
        nn.utils.vector_to_parameters(averaged, kept.parameters())
        update, sample = (
            optimizer(flat, "adam", _LEARNING_RATE),
            rows.take(torch.randperm(len(rows.targets))[:_CURVE_ROWS]),
        )
        for epoch in range(epochs):
            for batch in torch.randint(len(rows.targets), (_BATCHES_PER_EPOCH, _BATCH_ROWS)):
                errors = net.errors(rows.take(batch))
                gradients = torch.autograd.grad(
                    errors["autoencoder_mse"] + errors["regressor_mse"], list(net.parameters())
                )
                update(nn.utils.parameters_to_vector([each.contiguous() for each in gradients]) + _WEIGHT_DECAY * flat)
                averaged.lerp_(flat, _AVERAGING)
            if validation is not None:
                with torch.no_grad():
                    sets = {"training": kept.errors(sample), "validation": kept.errors(validation)}
                curves.append(
                    {f"{name}_{of}": value.item() for of, errors in sets.items() for name, value in errors.items()}
                )
            report(epoch + 1)
    return kept.cpu(), curves
