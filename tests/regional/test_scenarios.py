import numpy as np
import pandas as pd
import pytest
import torch

from cropyield_desktop.regional.climate_change import Scenario
from cropyield_desktop.regional.scenarios import SCENARIO_COLUMNS, run_scenario
from cropyield_desktop.runtime.jobs import UNWATCHED
from cropyield_desktop.store.workspace import Workspace
from tests.helpers import assert_columns, load
from tests.regional.helpers import regional_model, regions_of


def months_of(years):
    """A row for each month in each of ten regions."""
    cells = pd.MultiIndex.from_product([list("ABCDEFGHIJ"), years, range(1, 13)], names=["region", "year", "month"])
    return cells.to_frame(index=False)


@pytest.fixture(scope="module")
def hot_julys(tmp_path_factory):
    """Simulated regions whose yields rise by 40 kg/ha a year, and fall by 5% for each degree in July."""
    random = np.random.default_rng(0)
    weather = months_of(range(1981, 2021))
    weather["temperature_c"] = 20 + random.normal(0, 1.2, len(weather))
    weather["rainfall_mm"] = random.gamma(4, 20, len(weather))
    july = weather[weather["month"] == 7]
    trend_kg_ha = 5000 + 40 * (july["year"] - 2000)
    yield_kg_ha = trend_kg_ha * (1 - 0.05 * (july["temperature_c"] - 20)) + random.normal(0, 80, len(july))
    yields = july[["region", "year"]].assign(crop="maize", yield_kg_ha=yield_kg_ha)
    workspace = Workspace(tmp_path_factory.mktemp("regions") / "regions.db", create=True)
    load(workspace, weather=weather.to_csv(index=False), yields=yields.to_csv(index=False))
    return regions_of(workspace)


@pytest.fixture
def one_torch_thread():
    """A scenario makes many small predictions, and on a busy machine torch's threads spend them waiting."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.mark.usefixtures("one_torch_thread")
@pytest.mark.parametrize(("model", "settings"), [("auto", {}), ("lstm-autoencoder", {"epochs": 4})])
def test_a_planted_heat_response_is_recovered_and_no_change_gives_zero(hot_julys, model, settings):
    def last_year(**changes):
        table = run_scenario(hot_julys, Scenario(2035, **changes), regional_model(model, **settings), UNWATCHED)
        return table[table["year"] == 2035]

    same = last_year()
    hot = last_year(warming_c=(0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 0))
    assert not same[["change_pct", "change_low_pct", "change_high_pct"]].any(axis=None)
    assert not same["note"].any()
    assert -22 < hot["change_pct"].mean() < -7
    assert hot.eval("change_low_pct < change_pct < change_high_pct < 0").all()
    assert list(hot["baseline_kg_ha"]) == list(same["yield_kg_ha"])


def test_the_default_still_responds_beyond_the_record_and_says_that_it_is_there(hot_julys):
    far = run_scenario(hot_julys, Scenario(2022, warming_c=(6,)), regional_model(), UNWATCHED)
    further = run_scenario(hot_julys, Scenario(2022, warming_c=(9,)), regional_model(), UNWATCHED)
    assert further["change_pct"].mean() < far["change_pct"].mean() - 3
    assert further["note"].str.contains("outside").all()
    assert_columns(further, SCENARIO_COLUMNS)


def test_a_projections_bias_is_not_read_as_impact(hot_julys):
    months = months_of(range(2000, 2026))
    biased = months.assign(temperature_c=np.where(months["year"] > 2020, 28.0, 26.0), rainfall_mm=300.0)
    from_file = run_scenario(hot_julys, Scenario(2024, projection=biased), regional_model(), UNWATCHED)
    typed = run_scenario(hot_julys, Scenario(2024, warming_c=(2,)), regional_model(), UNWATCHED)
    pd.testing.assert_frame_equal(from_file, typed)
