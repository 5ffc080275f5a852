import numpy as np
import pytest
import torch
import xgboost
from cropyield_plugins._shared import trees
from cropyield_plugins._shared.networks import optimizer
from cropyield_plugins._shared.paper_inputs import learn_preparation, prepared
from cropyield_plugins.paper_networks import Cnn

from cropyield_desktop.plugin import Training


@pytest.mark.parametrize(("name", "reference"), [("adam", "Adam"), ("rmsprop", "RMSprop"), ("sgd", "SGD")])
def test_the_updates_are_those_of_torch_optim(name, reference):
    ours = torch.ones(2, 9)
    theirs = torch.ones(2, 9, requires_grad=True)
    update = optimizer(ours, name, 0.01)
    plain = getattr(torch.optim, reference)([theirs], 0.01)
    for gradient in torch.randn(5, 2, 9, generator=torch.Generator().manual_seed(0)):
        update(gradient)
        theirs.grad = gradient
        plain.step()
    torch.testing.assert_close(ours, theirs.detach())


def test_winsorizing_and_scaling_come_from_the_training_rows():
    preparation = learn_preparation(np.array([[1.0], [2], [3], [4], [100]]), Cnn().chosen)
    # The quartiles are 2 and 4, so the bounds are −1 and 7, and the clipped rows are 1, 2, 3, 4 and 7.
    assert prepared(np.array([[1000.0]]), preparation)[0, 0] == pytest.approx((7 - 3.4) / np.std([1, 2, 3, 4, 7]))


def test_trees_kept_as_an_array_predict_what_xgboost_does(examples):
    inputs = examples.samples.table.to_numpy()
    parameters = {"max_depth": 6, "subsample": 0.8}
    reference = xgboost.train(
        parameters | {"base_score": examples.yield_kg_ha.mean()}, xgboost.DMatrix(inputs, examples.yield_kg_ha), 30
    )
    grown = trees.grow(inputs, examples.yield_kg_ha, parameters, 30, Training())
    np.testing.assert_allclose(trees.predict(grown, inputs * 1.01), reference.inplace_predict(inputs * 1.01), rtol=1e-5)
