"""Several `PhaseNet`s of one shape as a single fast computation, with their weights in one flat buffer.

The arithmetic is `PhaseNet`'s, arranged into fewer and larger operations. A GPU trains all seeds in one stack, because
its time goes on launching operations. A CPU gains nothing from that and takes stacks of one.
"""

import warnings
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .phase_net import PhaseNet

# The stack builds its LSTM weights afresh at every step, so cuDNN is bound to copy them.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")


class StackedNet:
    def __init__(self, nets: Sequence[PhaseNet], device: str) -> None:
        self._plain = nets[0]
        self._shapes = {name: weights.shape for name, weights in self._plain.named_parameters()}
        rows = [nn.utils.parameters_to_vector(net.parameters()).detach() for net in nets]
        self.flat = torch.stack(rows).to(device).requires_grad_()
        self.mask_widths = [self._shapes["head.1.weight"][1], self._shapes["head.4.weight"][1]]
        self._identity = torch.eye(len(nets), device=device)

    def __call__(self, inputs: Tensor, masks: Tensor | None = None) -> Tensor:
        """Net × row outputs for net × row × input. `masks` holds both dropout layers' factors side by side."""
        nets, rows = inputs.shape[:2]
        parts = self.flat.split([shape.numel() for shape in self._shapes.values()], dim=1)
        weights = {
            name: part.view(nets, *shape) for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }

        def dense(name: str, values: Tensor) -> Tensor:
            return torch.baddbmm(weights[f"{name}.bias"][:, None], values, weights[f"{name}.weight"].mT)

        # Net × step × row × feature, as the LSTM takes it without a copy.
        hidden = self._convolve(inputs, weights) if self._plain.conv else inputs.mT[..., None]
        if self._plain.lstm:
            hidden = self._recur(hidden, weights)
        if self._plain.attend:
            squashed = _squash(self._plain.attend[1], dense("attend.0", hidden.flatten(1, 2)))
            shares = dense("attend.2", squashed).view(nets, -1, rows).softmax(1)
            summary = (shares[..., None] * hidden).sum(1)
        else:
            summary = hidden[:, -1] if self._plain.lstm else hidden.transpose(1, 2).flatten(2)
        first, second = (1, 1) if masks is None else masks.split(self.mask_widths, dim=2)
        return dense("head.4", dense("head.1", summary * first).relu() * second)[..., 0]

    def _convolve(self, inputs: Tensor, weights: dict[str, Tensor]) -> Tensor:
        """Convolution and pooling as two matrix products, by max(a, b) = b + relu(a − b)."""
        kernels, pool = weights["conv.weight"].squeeze(2).mT, self._plain.pool
        patches = inputs.mT.unfold(1, kernels.shape[1], 1)
        second = patches[:, pool - 1 :: pool]
        first = patches[:, ::pool][:, : second.shape[1]]
        pooled = torch.baddbmm(weights["conv.bias"][:, None], second.flatten(1, 2), kernels)
        pooled = pooled + torch.bmm((first - second).flatten(1, 2), kernels).relu()
        return self._plain.activation(pooled).unflatten(1, second.shape[1:3])

    def _recur(self, hidden: Tensor, weights: dict[str, Tensor]) -> Tensor:
        """One wide LSTM whose weights are block-diagonal is the same as the narrow ones side by side."""
        nets, steps, rows = hidden.shape[:3]

        def widened(values: Tensor) -> Tensor:
            if nets == 1:
                return values.squeeze(0)
            by_gate = values.unflatten(1, (4, -1)).transpose(0, 1)
            if values.dim() == 2:
                return by_gate.flatten()
            return (by_gate[:, :, :, None] * self._identity[:, None, :, None]).flatten(0, 2).flatten(1)

        parameters = [widened(weights[f"lstm.{name}_l0"]) for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")]
        start = hidden.new_zeros(1, rows, parameters[1].shape[1])
        inputs = hidden.permute(1, 2, 0, 3).reshape(steps, rows, -1)
        outputs = torch.lstm(inputs, (start, start), parameters, True, 1, 0.0, torch.is_grad_enabled(), False, False)[0]
        return outputs.unflatten(2, (nets, -1)).permute(2, 0, 1, 3)


def _squash(activation: nn.Module, values: Tensor) -> Tensor:
    # On some processors torch's tanh takes ten times as long as its sigmoid.
    return 2 * torch.sigmoid(2 * values) - 1 if isinstance(activation, nn.Tanh) else activation(values)
