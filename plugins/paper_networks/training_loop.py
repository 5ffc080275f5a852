"""The one training loop of the first paper's networks: mean absolute error, shuffled batches, a fixed epoch count."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from cropyield_desktop.plugin import Training

from .._shared.networks import optimizer
from .phase_net import PhaseNet
from .stacked_net import StackedNet

Step = Callable[..., tuple[Tensor, Tensor]]
_REPORT_EVERY_BATCHES = 100


def train(
    nets: Sequence[PhaseNet],
    rows: tuple[np.ndarray, np.ndarray],
    validation: tuple[np.ndarray, np.ndarray] | None,
    chosen: Mapping[str, Any],
    trainings: Sequence[Training],
    loss_unit: float,
) -> None:
    """Train the nets in place, side by side, each with its own seed's order of rows and dropout."""
    training, device, size = trainings[0], trainings[0].device, chosen["batch_size"]
    inputs, targets = (torch.tensor(part, dtype=torch.float32, device=device) for part in rows)
    watched = validation and [torch.tensor(part, dtype=torch.float32, device=device) for part in validation]
    stack = StackedNet(nets, device)
    generators = [torch.Generator(device).manual_seed(each.seed) for each in trainings]
    # The last batch is padded with rows of no weight, so that every step has one shape and can be replayed.
    places = torch.arange(-(-len(inputs) // size) * size, device=device).view(-1, size)
    shares = (places < len(inputs)) / (places < len(inputs)).sum(1, keepdim=True)
    places, keep = places % len(inputs), 1 - chosen["dropout"]
    step, update = gradient_step(stack), optimizer(stack.flat, chosen["optimizer"], chosen["learning_rate"])
    if device == "cuda":
        first = [part[places[0]].expand(len(nets), size, *part.shape[1:]) for part in (inputs, targets)]
        batch = (*first, shares[0], inputs.new_ones(len(nets), size, sum(stack.mask_widths)))
        step = _as_cuda_graph(step, batch)
        check_against_plain(nets, step, batch)
    for epoch in range(chosen["epochs"]):
        order = torch.stack([torch.randperm(len(inputs), generator=g, device=device)[places] for g in generators], 1)
        shape = (*places.shape, sum(stack.mask_widths))
        masks = torch.stack([torch.rand(shape, generator=g, device=device) for g in generators], 1).lt_(keep).div_(keep)
        total = inputs.new_zeros(())
        for index, batch in enumerate(zip(inputs[order], targets[order], shares, masks, strict=True)):
            loss, gradient = step(*batch)
            update(gradient)
            total += loss
            if index % _REPORT_EVERY_BATCHES == _REPORT_EVERY_BATCHES - 1:
                training.report(epoch, chosen["epochs"])
        losses = {"training_loss": total.item() / len(places) / len(nets) * loss_unit}
        if watched:
            with torch.no_grad():
                errors = stack(watched[0].expand(len(nets), -1, -1)) - watched[1]
            losses["validation_loss"] = errors.abs().mean().item() * loss_unit
        training.report(epoch + 1, chosen["epochs"], **losses)
    for net, weights in zip(nets, stack.flat.detach().cpu(), strict=True):
        nn.utils.vector_to_parameters(weights.clone(), net.parameters())


def gradient_step(stack: StackedNet) -> Step:
    def step(inputs: Tensor, targets: Tensor, shares: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        outputs = stack(inputs, masks)
        errors = outputs.detach() - targets
        by_output = errors.sign() * shares
        return (errors * by_output).sum(), torch.autograd.grad(outputs, stack.flat, by_output)[0]

    return step


def check_against_plain(
    nets: Sequence[PhaseNet], step: Step, batch: tuple[Tensor, ...], tolerance: float = 0.02
) -> None:
    """Raise unless the step gives the plain modules' loss and gradients. The default allows for a GPU's TF32."""
    inputs, targets, shares = (part.cpu() for part in batch[:3])
    losses = [((net.eval()(x) - y).abs() * shares).sum() for net, x, y in zip(nets, inputs, targets, strict=True)]
    gradients = [torch.autograd.grad(loss, list(net.parameters())) for loss, net in zip(losses, nets, strict=True)]
    plain = torch.stack(losses).detach().sum(), torch.stack([nn.utils.parameters_to_vector(each) for each in gradients])
    for _replay in range(2):
        for fast, expected in zip(step(*batch), plain, strict=True):
            if not (fast.cpu() - expected).norm() <= tolerance * expected.norm():
                raise RuntimeError("The fast training step disagrees with the plain network.")


def _as_cuda_graph(step: Step, example: tuple[Tensor, ...]) -> Step:
    """The step recorded once and replayed as a single launch."""
    slots = [part.contiguous().clone() for part in example]
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _warm_up in range(3):
            step(*slots)
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph, stream=stream):
        results = step(*slots)

    def replay(*batch: Tensor) -> tuple[Tensor, Tensor]:
        torch._foreach_copy_(slots, list(batch))
        graph.replay()
        return results

    return replay
