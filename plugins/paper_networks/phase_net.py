"""The first paper's five networks, as plain modules built from the same blocks."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import nn

POOL = 2


class PhaseNet(nn.Module):
    """With all three blocks: 24 → convolution 22×64 → pool 11×64 → LSTM 11×64 → attention 64 → dense 64 → 1."""

    def __init__(self, inputs: int, blocks: tuple[str, ...], chosen: Mapping[str, Any]) -> None:
        super().__init__()
        steps, width = inputs, 1
        self.conv = self.lstm = self.attend = None
        if "conv" in blocks:
            # A crop of one phase can have fewer inputs than the kernel and the pool need.
            kernel = min(chosen["kernel"], inputs)
            self.pool = min(POOL, inputs - kernel + 1)
            self.conv = nn.Conv1d(1, chosen["filters"], kernel)
            self.activation = {"relu": torch.relu, "tanh": torch.tanh}[chosen["conv_activation"]]
            steps, width = (inputs - kernel + 1) // self.pool, chosen["filters"]
        if "lstm" in blocks:
            self.lstm = nn.LSTM(width, chosen["units"], batch_first=True)
            steps, width = 1, chosen["units"]
        if "attention" in blocks:
            squash = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}[chosen["attention_activation"]]
            self.attend = nn.Sequential(nn.Linear(width, width), squash(), nn.Linear(width, 1), nn.Softmax(1))
        drop = chosen["dropout"]
        self.head = nn.Sequential(
            nn.Dropout(drop), nn.Linear(steps * width, 64), nn.ReLU(), nn.Dropout(drop), nn.Linear(64, 1)
        )

    def steps(self, inputs: torch.Tensor) -> torch.Tensor:
        """Row × step × feature, before the steps are summed up."""
        hidden = inputs[:, :, None]
        if self.conv is not None:
            hidden = nn.functional.max_pool1d(self.activation(self.conv(inputs[:, None])), self.pool).transpose(1, 2)
        return hidden if self.lstm is None else self.lstm(hidden)[0]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        hidden = self.steps(inputs)
        if self.attend is not None:
            summary = (self.attend(hidden) * hidden).sum(1)
        else:
            summary = hidden.flatten(1) if self.lstm is None else hidden[:, -1]
        return self.head(summary)[:, 0]
