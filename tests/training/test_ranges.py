import numpy as np
import pandas as pd
import pytest

from cropyield_desktop.training.draws import even_draws
from cropyield_desktop.training.ranges import ErrorSpread, range_around, share_held


def validation_with(errors_kg_ha, predicted_kg_ha=1000.0, stations="S"):
    """A harvest on each day from a Monday on."""
    ends = pd.date_range("2024-01-01", periods=len(errors_kg_ha))
    return pd.DataFrame(
        {"end": ends, "station": stations, "predicted": predicted_kg_ha, "observed": predicted_kg_ha + errors_kg_ha}
    )


def test_with_no_errors_to_learn_from_the_spread_is_a_quarter():
    low, high = ErrorSpread.learn(validation_with(np.zeros(0))).range(np.array([1000.0]))
    # The 80% range of a normal distribution reaches 1.28 standard deviations.
    assert high - low == pytest.approx(2 * 1.28 * 250, rel=0.02)


def test_errors_that_all_lean_one_way_are_mirrored():
    low, high = ErrorSpread.learn(validation_with(np.full(400, 100.0))).range(np.array([1000.0]))
    assert [*low, *high] == pytest.approx([900, 1100], abs=4)


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_the_power_by_which_errors_grow_is_found_and_the_ranges_hold(power):
    random = np.random.default_rng(0)
    predicted_kg_ha = random.uniform(500, 5000, 1000)
    errors_kg_ha = random.normal(0, 100, 1000) * (predicted_kg_ha / 1000) ** power
    validation = validation_with(errors_kg_ha, predicted_kg_ha)
    assert ErrorSpread.learn(validation).power == power
    assert share_held(validation) == pytest.approx(0.8, abs=0.05)


def width_kg_ha(validation):
    low, high = ErrorSpread.learn(validation).range(np.array([1000.0]))
    return (high - low)[0]


def test_recent_errors_count_for_more_than_old_ones():
    errors_kg_ha = np.random.default_rng(0).normal(0, 1, 1400) * np.repeat([20, 100], 700)
    assert width_kg_ha(validation_with(errors_kg_ha)) > 1.3 * width_kg_ha(validation_with(errors_kg_ha[::-1]))


def test_many_errors_of_one_harvest_day_are_thin_evidence():
    spread_out = validation_with(np.random.default_rng(0).normal(0, 30, 300))
    assert width_kg_ha(spread_out.assign(end=spread_out["end"].max())) > 5 * width_kg_ha(spread_out)


def test_errors_that_a_station_shares_are_told_from_independent_ones():
    errors_kg_ha = np.random.default_rng(0).normal(0, 100, 2800)
    stations = np.tile(["A", "B"], 1400)
    assert ErrorSpread.learn(validation_with(errors_kg_ha, stations=stations)).sharing.at_one_station < 0.05
    by_station_and_season = errors_kg_ha[np.arange(2800) // 56 * 2 + np.arange(2800) % 2]
    sharing = ErrorSpread.learn(validation_with(by_station_and_season, stations=stations)).sharing
    assert sharing.at_one_station > 0.7
    assert sharing.between_stations < 0.3


def test_a_range_is_widened_to_hold_its_expectation():
    one_lucky_draw = np.array([[0.0] * 19 + [100.0]])
    low, high = range_around(one_lucky_draw.mean(axis=1), one_lucky_draw)
    assert [*low, *high] == [0, 5]


def test_a_names_draws_do_not_depend_on_the_other_names():
    together = even_draws(["a", "b"], 8, "pace")
    assert together[1].tolist() == even_draws(["b"], 8, "pace")[0].tolist() != together[0].tolist()
