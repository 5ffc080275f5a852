import numpy as np
import pytest
from cropyield_plugins.auto.blend import blend_weights
from cropyield_plugins.auto.gaussian_process import Observations
from cropyield_plugins.auto.size_tuning import Priors, SizeSearch
from scipy.optimize import approx_fprime


def test_the_gradient_of_the_tuning_cost_is_that_of_finite_differences():
    random = np.random.default_rng(0)
    codes = np.column_stack([random.integers(0, 4, 30), random.integers(4, 7, 30)])
    observed = Observations(inputs=random.normal(size=(30, 3)), codes=codes, targets=random.normal(size=30))
    priors = Priors(families=np.array([[1, 0], [1, 0], [0, 1]]), deviation=0.8, group_variances=np.array([0.03, 0.15]))
    search = SizeSearch(observed, priors)
    point = random.normal(0, 0.5, search.dimensions)
    _cost, gradient = search.cost(point)
    np.testing.assert_allclose(gradient, approx_fprime(point, lambda at: search.cost(at)[0], 1e-6), atol=1e-2)


def test_the_weights_leave_the_prior_only_as_the_folds_cover_more_months():
    # The two parts' errors are unrelated and the second's are twice as large, so the best weights are 0.8 and 0.2.
    predicted = 100 + np.array([[1, 2], [1, -2], [-1, 2], [-1, -2]])

    def weights(months):
        return blend_weights(predicted, np.full(4, 100.0), np.array([0.5, 0.5]), months)

    assert weights(0) == pytest.approx([0.5, 0.5])
    assert 0.55 < weights(6)[0] < 0.7
    assert weights(100_000) == pytest.approx([0.8, 0.2], abs=0.001)
