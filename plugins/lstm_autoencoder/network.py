"""The second paper's network. Stored models name their weights after its layers."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

# Keeps a batch with no earlier year at all from dividing by zero.
_TINY = 1e-9


@dataclass(frozen=True)
class Tensors:
    """Samples and their yields as the network takes them, standardised."""

    sequence: Tensor
    """Row × previous year × channel."""
    mask: Tensor
    """Row × previous year: 1 where the year has a yield, and otherwise 0."""
    features: Tensor
    """Row × feature, of the year to predict."""
    targets: Tensor
    """Each row's departure from its level."""
    weights: Tensor
    """Of each row in the regressor's error."""

    def take(self, rows: Tensor | np.ndarray) -> "Tensors":
        """The rows at these positions."""
        return Tensors(**{name: values[rows] for name, values in vars(self).items()})


class AutoencoderNet(nn.Module):
    """An encoder of previous years, a decoder that rebuilds them, and a regressor on the latent vector and features."""

    def __init__(
        self, *, channel_count: int, feature_count: int, window_years: int, latent_units: int, dropout: float
    ) -> None:
        super().__init__()
        self.window_years = window_years
        self.encoder = nn.LSTM(channel_count, latent_units, batch_first=True)
        self.decoder = nn.LSTM(latent_units, latent_units, batch_first=True)
        self.rebuild = nn.Linear(latent_units, channel_count)
        # The paper's stack of ReLU layers with dropout. Their widths grow with the latent vector's.
        first_width = 4 * latent_units
        second_width = 2 * latent_units
        self.regressor = nn.Sequential(
            nn.Linear(latent_units + feature_count, first_width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(first_width, second_width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(second_width, 1),
        )

    def forward(self, sequence: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """The window's years as rebuilt, row × year × channel, and each row's target as predicted."""
        encoded, _state = self.encoder(self._window(sequence))
        latent = encoded[:, -1]
        decoded, _state = self.decoder(latent[:, None].expand(-1, self.window_years, -1))
        rebuilt = self.rebuild(decoded)
        predicted = self.regressor(torch.cat([latent, features], dim=1))[:, 0]
        return rebuilt, predicted

    def errors(self, tensors: Tensors) -> dict[str, Tensor]:
        """The mean squared and absolute errors of both outputs, under the names that the window's curves use."""
        rebuilt, predicted = self(tensors.sequence, tensors.features)
        present = self._window(tensors.mask)[..., None].expand_as(rebuilt)
        autoencoder_errors = (rebuilt - self._window(tensors.sequence)).abs()
        regressor_errors = (predicted - tensors.targets).abs()
        return {
            "autoencoder_mse": _weighted_mean(autoencoder_errors**2, present),
            "autoencoder_mae": _weighted_mean(autoencoder_errors, present),
            "regressor_mse": _weighted_mean(regressor_errors**2, tensors.weights),
            "regressor_mae": _weighted_mean(regressor_errors, tensors.weights),
        }

    def _window(self, by_year: Tensor) -> Tensor:
        return by_year[:, -self.window_years :]


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (weights * values).sum() / weights.sum().clamp(min=_TINY)
