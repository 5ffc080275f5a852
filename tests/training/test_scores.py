import numpy as np
import pytest

from cropyield_desktop.training.scores import scores


def test_scores_match_values_worked_by_hand():
    assert scores(np.array([0.0, 100, 200]), np.array([10.0, 110, 190])) == pytest.approx(
        {"rmse": 10, "mape": 7.5, "r2": 0.985}
    )
