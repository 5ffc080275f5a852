import threading
from itertools import islice

import numpy as np
import pytest

from cropyield_desktop.plugin_host.fitting import Recipe
from cropyield_desktop.plugin_host.registry import find_model
from cropyield_desktop.runtime.jobs import UNWATCHED, Cancelled, Job
from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training import tuning
from cropyield_desktop.training.validation import split_in_time
from tests.helpers import assert_columns


def xgboost():
    return Recipe(find_model("xgboost", "cycles"))


def test_tuning_never_sees_the_test_rows_and_keeps_its_best(examples, monkeypatch):
    kept = []
    yields = examples.yield_kg_ha.copy()
    yields[split_in_time(examples.samples)[2]] = np.nan
    candidates = tuning._candidates
    monkeypatch.setattr(tuning, "_candidates", lambda *given: islice(candidates(*given), 6))
    trials = tuning.tune(xgboost(), Examples(examples.samples, yields), 600, "cpu", kept.append, UNWATCHED)
    assert_columns(trials.drop(columns=list(kept[-1]), errors="ignore"), tuning.TRIAL_SCORE_COLUMNS)
    assert trials["rmse"].nunique() == 6
    assert all(kept[-1][name] == trials[name].iloc[0] for name in ("max_depth", "learning_rate", "n_estimators"))


def test_cancelled_tuning_keeps_the_best_so_far(examples):
    stop = threading.Event()
    kept = []
    with pytest.raises(Cancelled):
        tuning.tune(xgboost(), examples, 600, "cpu", kept.append, Job(lambda *_: kept and stop.set(), cancelled=stop))
    assert "max_depth" in kept[-1]
