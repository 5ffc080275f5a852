import pandas as pd
import pytest

from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training import stored
from tests.helpers import forecast, set_settings


@pytest.mark.parametrize("model", ["auto", "average", "xgboost", "cnn-lstm-am"])
def test_a_stored_model_gives_the_same_forecasts_after_reopening(demo, monkeypatch, model):
    set_settings(demo, model, epochs=3, n_estimators=100)
    first = forecast(demo, model=model).table()
    monkeypatch.setattr(stored, "train", None)
    pd.testing.assert_frame_equal(forecast(Workspace(demo.path), model=model).table(), first)
