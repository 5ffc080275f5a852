"""A temporal convolutional network over a cycle's phases, which the CNN-LSTM attention paper names as untried."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import nn

from cropyield_desktop.plugin import Model, Samples, Setting, Training, hookimpl

BATCH_ROWS = 64


class Network(nn.Module):
    """Residual causal convolutions, whose dilation doubles until the last step sees every phase."""

    def __init__(self, steps: int, channels: int, width: int) -> None:
        super().__init__()
        self.lift, self.head = nn.Conv1d(channels, width, 1), nn.Linear(width, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.ConstantPad1d((2**level, 0), 0), nn.Conv1d(width, width, 2, dilation=2**level), nn.ReLU())
            for level in range(steps.bit_length())
        )

    def forward(self, sequence: torch.Tensor) -> torch.Tensor:
        hidden = self.lift(sequence.mT)
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.head(hidden[..., -1])[:, 0]


class Tcn(Model):
    """A temporal convolutional network over weather by phase."""

    name = "tcn"
    kinds = ("cycles",)
    settings = (Setting("width", 32, choices=(16, 32, 64)), Setting("epochs", 60, 1, 1000, tune=False))

    def fit(self, samples: Samples, yield_kg_ha: np.ndarray, training: Training) -> None:
        torch.manual_seed(training.seed)
        self.inputs = np.array([samples.sequence.mean(axis=0), samples.sequence.std(axis=0) + 1e-9])
        self.yields = np.array([yield_kg_ha.mean(), yield_kg_ha.std() + 1e-9])
        self.network = self._network()
        inputs, targets = self._scaled(samples), torch.tensor((yield_kg_ha - self.yields[0]) / self.yields[1]).float()
        optimizer = torch.optim.AdamW(self.network.parameters(), 0.003)
        for epoch in range(self.chosen["epochs"]):
            for batch in torch.randperm(len(inputs)).split(BATCH_ROWS):
                optimizer.zero_grad()
                nn.functional.huber_loss(self.network(inputs[batch]), targets[batch]).backward()
                optimizer.step()
            losses = {"training_loss": self._error_kg_ha(samples, yield_kg_ha)}
            if training.validation:
                losses["validation_loss"] = self._error_kg_ha(*training.validation)
            training.report(epoch + 1, self.chosen["epochs"], **losses)

    def predict(self, samples: Samples) -> np.ndarray:
        with torch.no_grad():
            return self.network(self._scaled(samples)).numpy() * self.yields[1] + self.yields[0]

    def save(self) -> dict[str, np.ndarray]:
        weights = {name: values.numpy() for name, values in self.network.state_dict().items()}
        return {"inputs": self.inputs, "yields": self.yields, **weights}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        self.inputs, self.yields = state["inputs"], state["yields"]
        self.network = self._network()
        self.network.load_state_dict({name: torch.tensor(state[name]) for name in self.network.state_dict()})

    def _network(self) -> Network:
        return Network(self.inputs.shape[1], self.inputs.shape[2], self.chosen["width"])

    def _scaled(self, samples: Samples) -> torch.Tensor:
        return torch.tensor((samples.sequence - self.inputs[0]) / self.inputs[1]).float()

    def _error_kg_ha(self, samples: Samples, yield_kg_ha: np.ndarray) -> float:
        return float(np.abs(self.predict(samples) - yield_kg_ha).mean())


@hookimpl
def register_models(register: Callable[[type[Model]], None]) -> None:
    register(Tcn)
