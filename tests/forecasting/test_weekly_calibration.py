import numpy as np
import pytest

from cropyield_desktop.forecasting.backtest import backtest
from cropyield_desktop.forecasting.weekly_calibration import WeeklyCalibration, calibrations
from cropyield_desktop.forecasting.weekly_replay import ReplayedWeeks
from cropyield_desktop.runtime.jobs import UNWATCHED
from tests.helpers import DAY, choice
from tests.simulated_farms import cut_to_order, date, market_garden


def replay(*, follows_cycles, noise_kg, week_count=60):
    """Cycles that promise 700 to 1,300 kg a week, give or take 100, and a plain rule that says 1,000."""
    random = np.random.default_rng(0)
    promised_kg = random.uniform(700, 1300, 3 * week_count)
    return ReplayedWeeks(
        sundays=np.arange(week_count).repeat(3) * 7,
        draws_kg=promised_kg[:, None] + random.normal(0, 100, (len(promised_kg), 100)),
        plain_kg=np.full((len(promised_kg), 2), 1000.0),
        cut_kg=(promised_kg if follows_cycles else 1000) + random.normal(0, noise_kg, len(promised_kg)),
    )


def calibration(**options):
    return calibrations({"kale": replay(**options)})["kale"]


def test_the_plain_rules_get_the_weight_that_they_earn():
    assert calibration(follows_cycles=True, noise_kg=100).weights[0] > 0.85
    assert calibration(follows_cycles=False, noise_kg=100).weights[0] < 0.2
    assert calibration(follows_cycles=False, noise_kg=100, week_count=4).weights[0] == 1


@pytest.mark.parametrize("noise_kg", [55, 100, 160])
def test_the_ranges_are_made_as_wide_as_the_replay_needed(noise_kg):
    assert calibration(follows_cycles=True, noise_kg=noise_kg).width == pytest.approx(noise_kg / 100, rel=0.2)


def test_a_crop_with_few_weeks_borrows_how_the_others_were_cut():
    few = replay(follows_cycles=False, noise_kg=100, week_count=2)
    with_others = calibrations({"new": few, "old": replay(follows_cycles=False, noise_kg=100)})
    assert with_others["new"].weights[0] < 0.6


def test_what_the_plain_rule_adds_to_a_week_is_taken_from_later_ones_and_an_empty_week_stays_empty():
    expected_kg = np.array([0, 500, 0, 800.0])
    factors = WeeklyCalibration(np.array([0.5, 0, 0.5]), 1).factors(expected_kg, 3000, np.array([1000, 1000.0]), 0)
    assert factors * [*expected_kg, 3000] == pytest.approx([0, 750, 0, 900, 2650])


@pytest.mark.parametrize(("farm", "first_day", "last_day"), [(cut_to_order, 293, 550), (market_garden, 510, 980)])
def test_ranges_hold_about_four_times_in_five_and_totals_are_right(empty, farm, first_day, last_day):
    record = backtest(empty, farm(0), date(first_day), date(last_day), 21, choice(empty, "average"), UNWATCHED)
    weeks = record.supply[(record.supply["week_start"] - record.supply["as_of"]).between(DAY, 21 * DAY)].dropna(
        subset="observed_kg"
    )
    weeks = weeks[(weeks["supply_kg"] > 0) | (weeks["observed_kg"] > 0)]
    cycles = record.forecasts.dropna(subset="observed_harvest_date")
    assert 0.68 < weeks["observed_kg"].between(weeks["supply_low_kg"], weeks["supply_high_kg"]).mean() < 0.93
    assert 0.68 < cycles["observed_harvest_date"].between(cycles["harvest_early"], cycles["harvest_late"]).mean() < 0.93
    assert weeks["supply_kg"].sum() / weeks["observed_kg"].sum() == pytest.approx(1, abs=0.2)
