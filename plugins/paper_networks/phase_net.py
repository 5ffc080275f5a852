"""The first paper's five networks, as plain modules built from the same blocks.

Stored models name their weights after `conv`, `lstm`, `attend` and `head`, and the places of the layers in them.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

# From the paper's Table 5.
_POOL_SIZE = 2
# The paper has two dense layers. The first is given the width of all its other layers.
_DENSE_UNITS = 64
_CONV_ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh}
_ATTENTION_ACTIVATIONS = {"relu": nn.ReLU, "sigmoid": nn.Sigmoid, "tanh": nn.Tanh}


class PhaseNet(nn.Module):
    """With all three blocks: 24 → convolution 22×64 → pool 11×64 → LSTM 11×64 → attention 64 → dense 64 → 1."""

    def __init__(self, input_count: int, blocks: tuple[str, ...], chosen: Mapping[str, Any]) -> None:
        super().__init__()
        self.conv: nn.Conv1d | None = None
        self.lstm: nn.LSTM | None = None
        self.attend: nn.Sequential | None = None
        # Without convolution, each input is a step of one value.
        step_count = input_count
        width = 1
        if "conv" in blocks:
            # A crop of one phase can have fewer inputs than the kernel and the pool need.
            kernel_size = min(chosen["kernel"], input_count)
            window_count = input_count - kernel_size + 1
            self.pool_size = min(_POOL_SIZE, window_count)
            self.conv = nn.Conv1d(1, chosen["filters"], kernel_size)
            self.conv_activation = _CONV_ACTIVATIONS[chosen["conv_activation"]]
            step_count = window_count // self.pool_size
            width = chosen["filters"]
        if "lstm" in blocks:
            self.lstm = nn.LSTM(width, chosen["units"], batch_first=True)
            width = chosen["units"]
        if "attention" in blocks:
            self.attend = _attention_layers(width, chosen["attention_activation"])
        summary_width = width if "lstm" in blocks else step_count * width
        self.head = _dense_layers(summary_width, chosen["dropout"])

    def steps(self, inputs: Tensor) -> Tensor:
        """Row × step × feature, after the convolution and the LSTM, for inputs of row × input."""
        if self.conv is None:
            steps = inputs[:, :, None]
        else:
            filtered = self.conv_activation(self.conv(inputs[:, None]))
            steps = nn.functional.max_pool1d(filtered, self.pool_size).transpose(1, 2)
        if self.lstm is not None:
            steps, _last_state = self.lstm(steps)
        return steps

    def attention(self, inputs: Tensor) -> Tensor:
        """Row × step: the weights, which add up to 1, of a network that has attention."""
        assert self.attend is not None
        return self.attend(self.steps(inputs))[..., 0]

    def forward(self, inputs: Tensor) -> Tensor:
        """Each row's standardised yield."""
        steps = self.steps(inputs)
        if self.attend is not None:
            summary = (self.attend(steps) * steps).sum(1)
        elif self.lstm is not None:
            summary = steps[:, -1]
        else:
            summary = steps.flatten(1)
        return self.head(summary)[:, 0]


def _attention_layers(width: int, activation: str) -> nn.Sequential:
    """The attention score is a layer as wide as the LSTM, and a vector that reduces it to one number for each step."""
    return nn.Sequential(
        nn.Linear(width, width),
        _ATTENTION_ACTIVATIONS[activation](),
        nn.Linear(width, 1),
        nn.Softmax(dim=1),
    )


def _dense_layers(width: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Dropout(dropout),
        nn.Linear(width, _DENSE_UNITS),
        nn.ReLU(),
        nn.Dropout(dropout),
        nn.Linear(_DENSE_UNITS, 1),
    )
