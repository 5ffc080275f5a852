import logging

import pandas as pd
import pytest

from cropyield_desktop import Refusal
from cropyield_desktop.app import editing, fieldwork, plugins
from cropyield_desktop.app.forecaster import Forecaster
from cropyield_desktop.app.model_choice import use_model
from cropyield_desktop.app.outlook import issue
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.issued_outlooks import OutOfDate, issued_outlooks
from tests.helpers import DAY, TODAY, confirming, load
from tests.plugin_host.test_plugins import FIT, plugin_file


@pytest.fixture
def forecaster(demo):
    """One that has the model of today's records."""
    forecaster = Forecaster(demo)
    assert not forecaster.forecast(TODAY, UNWATCHED, train=False).provisional
    return forecaster


def weigh_one(workspace):
    cycle = fieldwork.cycles_in_the_field(workspace)["cycle"].iloc[0]
    confirming(fieldwork.weigh_harvest, workspace, cycle, TODAY, 7000, last_cut=True)


def test_an_earlier_model_stands_in_but_is_provisional_until_it_has_caught_up(forecaster, demo):
    weigh_one(demo)
    quick = forecaster.forecast(TODAY, UNWATCHED, train=False)
    assert quick.provisional
    assert quick.outlook.cycles["yield_kg_ha"].notna().all()
    with pytest.raises(OutOfDate):
        issue(demo, quick)
    forecaster.train_missing(quick, UNWATCHED)
    final = forecaster.forecast(TODAY, UNWATCHED, train=False)
    assert not final.provisional
    pd.testing.assert_frame_equal(final.outlook.table(), Forecaster(demo).forecast(TODAY, UNWATCHED).outlook.table())


@pytest.mark.parametrize(
    "change",
    [
        lambda workspace: editing.delete_rows(workspace, "weather", workspace.records().weather.index),
        lambda workspace: load(workspace, phases="crop,phase,operation\nbok choy,1,sowing\nbok choy,2,thinning"),
        lambda workspace: use_model(workspace, "xgboost"),
    ],
    ids=["weather", "phases", "model"],
)
def test_a_model_of_other_inputs_or_another_name_does_not_stand_in(forecaster, demo, change):
    change(demo)
    assert forecaster.forecast(TODAY, UNWATCHED, train=False).outlook is None


def test_a_model_that_knows_later_harvests_does_not_stand_in(forecaster):
    assert forecaster.forecast(TODAY - 200 * DAY, UNWATCHED, train=False).outlook is None


def test_auto_takes_over_from_a_workspaces_model_that_fails_or_is_gone_and_is_named(ours, demo, tmp_path, caplog):
    fussy = plugin_file(tmp_path, "fussy", FIT, f"        assert 'easy' in set(samples.keys.crop)\n{FIT}")
    plugins.install_plugin(fussy, UNWATCHED)
    ours.model = "fussy"
    with pytest.raises(Refusal, match="fussy failed"):
        ours.supply(model="fussy")
    with caplog.at_level(logging.WARNING):
        assert ours.supply(issue=True).attrs["model"] == "auto"
        assert "fussy failed" in caplog.text
        plugins.remove_plugin("fussy")
        assert ours.supply(issue=True).attrs["model"] == "auto"
        assert "fussy, cannot be used here" in caplog.text
    assert set(issued_outlooks(demo).supply["model"]) == {"auto"}
