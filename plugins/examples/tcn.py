"""A temporal convolutional network over a cycle's phases, which the CNN-LSTM attention paper names as untried.

It shows a torch model that saves its weights and draws loss curves.
"""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import nn

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

# Ordinary values for a small network. Make either a `Setting` to let tuning search it.
BATCH_ROWS = 64
LEARNING_RATE = 0.003
# Keeps a constant input from dividing by zero.
TINY = 1e-9


class Network(nn.Module):
    """Residual causal convolutions, whose dilation doubles until the last step sees every phase."""

    def __init__(self, phase_count: int, channel_count: int, width: int) -> None:
        super().__init__()
        self.lift = nn.Conv1d(channel_count, width, kernel_size=1)
        self.head = nn.Linear(width, 1)
        self.blocks = nn.ModuleList()
        for level in range(phase_count.bit_length()):
            dilation = 2**level
            # Padding on the left alone keeps each step from seeing later ones.
            padding = nn.ConstantPad1d((dilation, 0), value=0)
            convolution = nn.Conv1d(width, width, kernel_size=2, dilation=dilation)
            self.blocks.append(nn.Sequential(padding, convolution, nn.ReLU()))

    def forward(self, sequence: torch.Tensor) -> torch.Tensor:
        """Each row's standardised yield, from row × phase × channel."""
        hidden = self.lift(sequence.mT)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.head(hidden[..., -1])[:, 0]


class Tcn(Model):
    """A temporal convolutional network over weather by phase."""

    name = "tcn"
    kinds = ("cycles",)
    settings = (Setting("width", 32, choices=(16, 32, 64)), Setting("epochs", 60, low=1, high=1000, tune=False))

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        torch.manual_seed(training.seed)
        self.input_scale = _mean_and_deviation(samples.sequence)
        self.yield_scale = _mean_and_deviation(yield_kg_ha)
        self.network = self._new_network()
        inputs = _standardised(samples.sequence, self.input_scale)
        targets = _standardised(yield_kg_ha, self.yield_scale)
        optimizer = torch.optim.AdamW(self.network.parameters(), LEARNING_RATE)
        for epoch in range(self.chosen["epochs"]):
            for batch in torch.randperm(len(inputs)).split(BATCH_ROWS):
                optimizer.zero_grad()
                loss = nn.functional.huber_loss(self.network(inputs[batch]), targets[batch])
                loss.backward()
                optimizer.step()
            losses = {"training_loss": self._mean_error_kg_ha(samples, yield_kg_ha)}
            if training.validation:
                losses["validation_loss"] = self._mean_error_kg_ha(*training.validation)
            training.report(epoch + 1, self.chosen["epochs"], **losses)

    def predict(self, samples: Samples) -> np.ndarray:
        with torch.no_grad():
            standard_yields = self.network(_standardised(samples.sequence, self.input_scale)).numpy()
        mean_kg_ha, deviation_kg_ha = self.yield_scale
        return standard_yields * deviation_kg_ha + mean_kg_ha

    def save(self) -> dict[str, np.ndarray]:
        weights = {name: values.numpy() for name, values in self.network.state_dict().items()}
        return {"inputs": self.input_scale, "yields": self.yield_scale, **weights}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.input_scale = state["inputs"]
        self.yield_scale = state["yields"]
        self.network = self._new_network()
        self.network.load_state_dict({name: torch.tensor(state[name]) for name in self.network.state_dict()})

    def _new_network(self) -> Network:
        phase_count, channel_count = self.input_scale.shape[1:]
        return Network(phase_count, channel_count, self.chosen["width"])

    def _mean_error_kg_ha(self, samples: Samples, yield_kg_ha: np.ndarray) -> float:
        return float(np.abs(self.predict(samples) - yield_kg_ha).mean())


def _mean_and_deviation(values: np.ndarray) -> np.ndarray:
    return np.array([values.mean(axis=0), values.std(axis=0) + TINY])


def _standardised(values: np.ndarray, scale: np.ndarray) -> torch.Tensor:
    mean, deviation = scale
    return torch.tensor((values - mean) / deviation).float()


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    """Offer `tcn`."""
    register(Tcn)
