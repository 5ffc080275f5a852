from itertools import islice

import pytest

from cropyield_desktop.app import models
from cropyield_desktop.app.model_choice import ModelRequest
from cropyield_desktop.app.track_record import replay
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training import tuning
from tests.helpers import DAY, TODAY, load, set_settings


def test_tuning_one_crop_leaves_the_settings_of_the_others(ours, demo, monkeypatch):
    load(demo, crops="crop\nkale")
    defaults = models.settings_of(demo, "xgboost", "kale").values
    candidates = tuning._candidates
    # Without the first, which is the present settings.
    monkeypatch.setattr(tuning, "_candidates", lambda *given: islice(candidates(*given), 1, 3))
    best = ours.tune(model="xgboost", crop="bok choy").iloc[0]
    reopened = Workspace(demo.path)
    tuned = models.settings_of(reopened, "xgboost", "bok choy").values
    assert tuned["learning_rate"] == best["learning_rate"] != defaults["learning_rate"]
    assert models.settings_of(reopened, "xgboost", "kale").values == defaults


@pytest.mark.parametrize(("days_before_tuning", "caveats"), [(10, 1), (0, 0)])
def test_a_backtest_says_if_its_settings_were_tuned_on_its_period(demo, days_before_tuning, caveats):
    set_settings(demo, "xgboost", n_estimators=100)
    day = TODAY - days_before_tuning * DAY
    said = replay(demo, ModelRequest("xgboost"), day, day, 7, UNWATCHED).caveats
    assert len(said) == caveats
    assert all("xgboost for bok choy" in each and "2025-10-15" in each for each in said)
