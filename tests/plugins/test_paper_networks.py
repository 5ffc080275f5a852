import numpy as np
import pytest
import torch
from cropyield_plugins._shared.networks import optimizer, seeded
from cropyield_plugins._shared.paper_inputs import learn_preparation, prepared
from cropyield_plugins.paper_networks import Cnn, CnnLstm, CnnLstmAm, Lstm, LstmAm
from cropyield_plugins.paper_networks.phase_net import PhaseNet
from cropyield_plugins.paper_networks.stacked_net import StackedNet
from cropyield_plugins.paper_networks.training_loop import check_against_plain, gradient_step

from cropyield_desktop.plugin import Training
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.devices import gpu_problem
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.training.scheduling import fit_all

NETWORKS = [CnnLstmAm, CnnLstm, LstmAm, Lstm, Cnn]


def stack_and_batch(network, seeds, inputs=24, **chosen):
    with seeded(0):
        nets = [PhaseNet(inputs, network.blocks, network(chosen).chosen) for _seed in range(seeds)]
        stack = StackedNet(nets, "cpu")
        ones = torch.ones(seeds, 32, sum(stack.mask_widths))
        return nets, stack, (torch.randn(seeds, 32, inputs), torch.randn(seeds, 32), torch.full((32,), 1 / 32), ones)


def test_the_proposed_network_has_the_published_shape():
    net, inputs = PhaseNet(24, CnnLstmAm.blocks, CnnLstmAm().chosen), torch.zeros(5, 24)
    assert net.conv(inputs[:, None]).shape == (5, 64, 22)
    assert net.steps(inputs).shape == (5, 11, 64)
    assert net(inputs).shape == (5,)


@pytest.mark.parametrize("seeds", [1, 3])
@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(
    "shape", [{}, {"inputs": 2}, {"inputs": 15, "kernel": 5, "units": 32, "conv_activation": "tanh"}]
)
def test_the_fast_step_gives_the_plain_loss_and_gradients(network, seeds, shape):
    nets, stack, batch = stack_and_batch(network, seeds, **shape)
    check_against_plain(nets, gradient_step(stack), batch, tolerance=1e-4)
    stack.flat.detach().mul_(1.05)
    with pytest.raises(RuntimeError, match="disagrees"):
        check_against_plain(nets, gradient_step(stack), batch, tolerance=1e-4)


@pytest.mark.parametrize(("name", "reference"), [("adam", "Adam"), ("rmsprop", "RMSprop"), ("sgd", "SGD")])
def test_the_updates_are_those_of_torch_optim(name, reference):
    ours, theirs = torch.ones(2, 9), torch.ones(2, 9, requires_grad=True)
    update, plain = optimizer(ours, name, 0.01), getattr(torch.optim, reference)([theirs], 0.01)
    for gradient in torch.randn(5, 2, 9, generator=torch.Generator().manual_seed(0)):
        update(gradient)
        theirs.grad = gradient
        plain.step()
    torch.testing.assert_close(ours, theirs.detach())


def test_a_seed_gives_the_same_result_alone_or_side_by_side(rows):
    def predictions(*seeds):
        models = [CnnLstmAm({"epochs": 2}) for _seed in seeds]
        CnnLstmAm.fit_many([(model, *rows, Training(seed)) for model, seed in zip(models, seeds, strict=True)])
        return [model.predict(rows[0]) for model in models]

    (alone,), (other, beside) = predictions(7), predictions(3, 7)
    np.testing.assert_array_equal(alone, predictions(7)[0])
    np.testing.assert_allclose(alone, beside, rtol=1e-3)
    assert not np.allclose(alone, other, rtol=1e-3)


def test_winsorizing_and_scaling_come_from_the_training_rows():
    preparation = learn_preparation(np.array([[1.0], [2], [3], [4], [100]]), Cnn().chosen)
    # The quartiles are 2 and 4, so the bounds are −1 and 7, and the clipped rows are 1, 2, 3, 4 and 7.
    assert prepared(np.array([[1000.0]]), preparation)[0, 0] == pytest.approx((7 - 3.4) / np.std([1, 2, 3, 4, 7]))


@pytest.mark.gpu
@pytest.mark.skipif(bool(gpu_problem()), reason="no usable GPU")
@pytest.mark.parametrize("network", NETWORKS)
def test_seeds_train_side_by_side_on_a_gpu(rows, network):
    tasks = [FitTask(Recipe(find_model(network.name, "cycles"), {"epochs": 60}, seed), rows, rows) for seed in range(3)]
    first, again = (fit_all(tasks, "cuda", UNWATCHED) for _run in range(2))
    for fitted, repeated in zip(first, again, strict=True):
        assert fitted.device == "cuda"
        assert np.corrcoef(fitted.predicted_kg_ha, rows[1])[0, 1] > 0.7
        np.testing.assert_allclose(fitted.predicted_kg_ha, repeated.predicted_kg_ha, rtol=1e-3)
