"""Several `PhaseNet`s of one shape as a single fast computation, with their weights in one flat buffer.

The arithmetic is `PhaseNet`'s, arranged into fewer and larger operations. A GPU trains all seeds in one stack, because
its time goes on launching operations. A CPU gains nothing from that and takes stacks of one.

All but `__init__` runs at every step of training, where each further tensor operation shows in the total.
"""

import warnings
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .phase_net import PhaseNet

# The stack builds its LSTM weights afresh at every step, so cuDNN is bound to copy them.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")

Weights = dict[str, Tensor]
"""By their names in `PhaseNet`, each with a first axis of nets."""

# The names that torch gives to `PhaseNet`'s linear layers, and to its LSTM's weights.
_ATTENTION_HIDDEN = "attend.0"
_ATTENTION_SCORE = "attend.2"
_DENSE_HIDDEN = "head.1"
_DENSE_OUTPUT = "head.4"
_LSTM_WEIGHTS = ("lstm.weight_ih_l0", "lstm.weight_hh_l0", "lstm.bias_ih_l0", "lstm.bias_hh_l0")
_LSTM_GATES = 4


class StackedNet:
    """A copy of the nets' weights on a device, to be called like one network and trained through `flat_weights`."""

    def __init__(self, nets: Sequence[PhaseNet], device: str) -> None:
        self._plain = nets[0]
        self._shapes = {name: weights.shape for name, weights in self._plain.named_parameters()}
        self._sizes = [shape.numel() for shape in self._shapes.values()]
        self._identity = torch.eye(len(nets), device=device)
        by_net = [nn.utils.parameters_to_vector(net.parameters()).detach() for net in nets]
        self.flat_weights = torch.stack(by_net).to(device).requires_grad_()
        """Net × weight."""
        self.dropout_widths = [self._shapes[f"{layer}.weight"][1] for layer in (_DENSE_HIDDEN, _DENSE_OUTPUT)]
        """The number of values that each of the two dropout layers sees."""

    def __call__(self, inputs: Tensor, dropout: Tensor | None = None) -> Tensor:
        """Net × row outputs for net × row × input. `dropout` holds both dropout layers' factors side by side."""
        weights = self._named_weights()
        # Net × step × row × feature, as the LSTM takes it without a copy.
        steps = inputs.mT[..., None] if self._plain.conv is None else self._convolve_and_pool(inputs, weights)
        if self._plain.lstm is not None:
            steps = self._run_lstm(steps, weights)
        summary = self._summarise(steps, weights)
        before_hidden, before_output = (1, 1) if dropout is None else dropout.split(self.dropout_widths, dim=2)
        hidden = _linear(_DENSE_HIDDEN, summary * before_hidden, weights).relu()
        return _linear(_DENSE_OUTPUT, hidden * before_output, weights)[..., 0]

    def copy_weights_to(self, nets: Sequence[PhaseNet]) -> None:
        """Give each plain network its weights as they now stand."""
        for net, weights in zip(nets, self.flat_weights.detach().cpu(), strict=True):
            nn.utils.vector_to_parameters(weights.clone(), net.parameters())

    def _named_weights(self) -> Weights:
        parts = self.flat_weights.split(self._sizes, dim=1)
        return {name: part.view(-1, *shape) for (name, shape), part in zip(self._shapes.items(), parts, strict=True)}

    def _convolve_and_pool(self, inputs: Tensor, weights: Weights) -> Tensor:
        """Net × step × row × filter. Convolution and pooling are two matrix products, by max(a, b) = b + relu(a − b).

        The activation never falls, so it gives the same after the pooling as before it, on half the values.
        """
        kernels = weights["conv.weight"].squeeze(2).mT
        pool_size = self._plain.pool_size
        windows = inputs.mT.unfold(1, kernels.shape[1], 1)
        second = windows[:, pool_size - 1 :: pool_size]
        first = windows[:, ::pool_size][:, : second.shape[1]]
        of_second = torch.baddbmm(weights["conv.bias"][:, None], second.flatten(1, 2), kernels)
        pooled = of_second + torch.bmm((first - second).flatten(1, 2), kernels).relu()
        return self._plain.conv_activation(pooled).unflatten(1, second.shape[1:3])

    def _run_lstm(self, steps: Tensor, weights: Weights) -> Tensor:
        """Net × step × row × unit. One wide LSTM with block-diagonal weights is the narrow ones side by side."""
        net_count, step_count, row_count = steps.shape[:3]
        wide_weights = [self._block_diagonal(weights[name], net_count) for name in _LSTM_WEIGHTS]
        unit_count = wide_weights[1].shape[1]
        start = steps.new_zeros(1, row_count, unit_count)
        inputs = steps.permute(1, 2, 0, 3).reshape(step_count, row_count, -1)
        outputs, _last_hidden, _last_cell = torch.lstm(
            inputs,
            (start, start),
            wide_weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=torch.is_grad_enabled(),
            bidirectional=False,
            batch_first=False,
        )
        return outputs.unflatten(2, (net_count, -1)).permute(2, 0, 1, 3)

    def _block_diagonal(self, values: Tensor, net_count: int) -> Tensor:
        """One LSTM weight or bias of every net as that of the wide LSTM, whose rows go by gate, then net, then unit."""
        if net_count == 1:
            return values.squeeze(0)
        by_gate = values.unflatten(1, (_LSTM_GATES, -1)).transpose(0, 1)
        is_bias = values.dim() == 2
        if is_bias:
            return by_gate.flatten()
        # Gate × net × unit × net × feature, which is zero where the two nets differ.
        blocks = by_gate[:, :, :, None] * self._identity[:, None, :, None]
        return blocks.flatten(0, 2).flatten(1)

    def _summarise(self, steps: Tensor, weights: Weights) -> Tensor:
        """Net × row × feature: the steps weighed by attention, or else the LSTM's last, or else all in a row."""
        if self._plain.attend is not None:
            net_count, step_count, row_count = steps.shape[:3]
            hidden = _activate(self._plain.attend[1], _linear(_ATTENTION_HIDDEN, steps.flatten(1, 2), weights))
            attention = _linear(_ATTENTION_SCORE, hidden, weights).view(net_count, step_count, row_count).softmax(1)
            return (attention[..., None] * steps).sum(1)
        if self._plain.lstm is not None:
            return steps[:, -1]
        return steps.transpose(1, 2).flatten(2)


def _linear(layer: str, values: Tensor, weights: Weights) -> Tensor:
    """Each net's linear layer of that name, applied to net × row × feature."""
    return torch.baddbmm(weights[f"{layer}.bias"][:, None], values, weights[f"{layer}.weight"].mT)


def _activate(activation: nn.Module, values: Tensor) -> Tensor:
    if isinstance(activation, nn.Tanh):
        # The same function. On some processors torch's tanh takes ten times as long as its sigmoid.
        return 2 * torch.sigmoid(2 * values) - 1
    return activation(values)
