"""Yields under a changed climate, against the same drawn years unchanged."""

import numpy as np
import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.regional.climate_change import Scenario, climate_change
from cropyield_desktop.regional.regions import Regions, training_examples
from cropyield_desktop.regional.response_uncertainty import calibration_error, resampling_spread_pct, response_range_pct
from cropyield_desktop.regional.rolling import draw_future_weather, panel_of_runs, roll_forward
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.panel import CLIMATE_YEARS, Panel
from cropyield_desktop.samples.regions import weather_shifts
from cropyield_desktop.samples.series_keys import SERIES
from cropyield_desktop.training.choice import ModelChoice

SCENARIO_COLUMNS: Columns = {
    "region": "the region",
    "crop": "the crop",
    "year": "the year of harvest",
    "yield_kg_ha": "the yield under the scenario, as the mean of the runs",
    "baseline_kg_ha": "the yield with the same drawn years and nothing changed",
    "change_pct": "the difference between the two, in percent of the baseline",
    "change_low_pct": "the lower end of the change's 80% range",
    "change_high_pct": "the upper end of the change's 80% range",
    "note": "what the projection lacks, and whether the weather leaves the region's record, or empty",
}
# A judgement, which leaves room for a projection that runs to 2100.
MAX_YEARS_AHEAD = 100
# A series with no yield in this many years is taken to have ended. A judgement.
_ACTIVE_YEARS = 3
# Runs × series stay near this, which bounds a scenario's time. With the most runs, each recorded year is drawn once.
_ROWS_PER_YEAR = 4000
_FEWEST_RUNS = 4
_MOST_RUNS = CLIMATE_YEARS
# A row is flagged when more than this share of a variable's months fall outside the region's record. A judgement.
_OUTSIDE_RECORD_SHARE = 0.1
# How far along the progress bar is after each stage.
_TRAINED = 0.4
_BASELINE_ROLLED = 0.7
# Keeps a baseline of zero from dividing by zero.
_TINY_KG_HA = 1e-9


def run_scenario(regions: Regions, scenario: Scenario, choice: ModelChoice, job: Job) -> pd.DataFrame:
    """A row for each active series and future year, with the `SCENARIO_COLUMNS`.

    Its `attrs["model"]` names the model that really made it: `average` where there are too few rows for any other.
    """
    years = _future_years(regions, scenario)
    first_year = int(years[0])
    through_month = scenario.through_month
    panel = _panel_for(regions, scenario, first_year)
    # Weather has one year more than yields, for seasons that end in the next.
    change = climate_change(scenario, panel, np.append(years, years[-1] + 1))
    training = training_examples(panel, first_year, through_month, job)
    trained = regions.trained(training, choice, job.part(0, _TRAINED))

    active = _active_series(panel, first_year)
    run_count = int(np.clip(_ROWS_PER_YEAR // len(active), _FEWEST_RUNS, _MOST_RUNS))
    usual_weather = draw_future_weather(panel, first_year, run_count, choice.seed)
    changed_weather = usual_weather * change.factors + change.shifts

    def rolled_kg_ha(runs: Panel, stage: Job) -> np.ndarray:
        """Run × series × year."""
        return roll_forward(runs, years, through_month, trained, stage).reshape(run_count, len(active), len(years))

    baseline_kg_ha = rolled_kg_ha(panel_of_runs(panel, active, usual_weather), job.part(_TRAINED, _BASELINE_ROLLED))
    changed_runs = panel_of_runs(
        panel,
        active,
        changed_weather,
        area_change_pct=scenario.area_change_pct,
        irrigation_change_points=scenario.irrigation_change_points,
    )
    yield_kg_ha = rolled_kg_ha(changed_runs, job.part(_BASELINE_ROLLED, 1))

    series = panel.series.iloc[active]
    shifts_by_region = weather_shifts(panel, usual_weather, changed_weather, through_month)
    shifts = {name: values[series["place"], : len(years)] for name, values in shifts_by_region.items()}
    figures = _figures(
        yield_kg_ha,
        baseline_kg_ha,
        resampling_pct=resampling_spread_pct(training, series["crop"], shifts),
        calibration=calibration_error(trained, training, series["crop"]),
    )
    outside_record = _is_outside_record(panel, first_year, usual_weather, changed_weather)[:, : len(years)]
    figures["note"] = _notes(change.notes, outside_record)[series["place"]]
    table = _as_table(series, years, figures)
    table.attrs["model"] = trained.fitted.recipe.model.name
    return table


def _future_years(regions: Regions, scenario: Scenario) -> np.ndarray:
    """From the year after the last yield, up to the scenario's last."""
    first = regions.last_year + 1
    latest = regions.last_year + MAX_YEARS_AHEAD
    if not first <= scenario.to_year <= latest:
        raise Refusal(_("Choose a year from {first} to {last}.", first=first, last=latest))
    return np.arange(first, scenario.to_year + 1)


def _panel_for(regions: Regions, scenario: Scenario, first_year: int) -> Panel:
    # The last recorded season may have run into the first future year, and training needs those months.
    months_of_first_year = max(0, scenario.through_month - 12)
    panel = regions.panel(first_year, months_of_first_year, scenario.to_year)
    if scenario.irrigation_change_points and "irrigated_pct" not in panel.attributes:
        raise Refusal(_("The yields have no irrigated share, so it cannot be changed."))
    return panel


def _active_series(panel: Panel, first_year: int) -> np.ndarray:
    """The positions of the series that have a recent yield."""
    column = first_year - panel.first_year
    recent_kg_ha = panel.yields_kg_ha[:, column - _ACTIVE_YEARS : column]
    active = np.flatnonzero(~np.isnan(recent_kg_ha).all(axis=1))
    if not len(active):
        raise Refusal(_("The filters leave no series with a yield since {year}.", year=first_year - _ACTIVE_YEARS))
    return active


def _figures(
    yield_kg_ha: np.ndarray, baseline_kg_ha: np.ndarray, *, resampling_pct: np.ndarray, calibration: np.ndarray
) -> dict[str, np.ndarray]:
    """The table's numbers, each series × year, from yields of run × series × year and their two kinds of error."""
    mean_baseline_kg_ha = baseline_kg_ha.mean(axis=0)
    divisor_kg_ha = np.maximum(mean_baseline_kg_ha, _TINY_KG_HA)
    gain_kg_ha = yield_kg_ha - baseline_kg_ha
    change_pct = 100 * gain_kg_ha.mean(axis=0) / divisor_kg_ha
    deviation_pct = np.hypot(resampling_pct, change_pct * calibration[:, None])
    low_pct, high_pct = response_range_pct(100 * gain_kg_ha / divisor_kg_ha, deviation_pct)
    return {
        "yield_kg_ha": yield_kg_ha.mean(axis=0).round(1),
        "baseline_kg_ha": mean_baseline_kg_ha.round(1),
        "change_pct": _rounded_pct(change_pct),
        "change_low_pct": _rounded_pct(np.minimum(low_pct, change_pct)),
        "change_high_pct": _rounded_pct(np.maximum(high_pct, change_pct)),
    }


def _rounded_pct(values: np.ndarray) -> np.ndarray:
    # Adding zero turns −0.0 into 0.0.
    return values.round(2) + 0


def _is_outside_record(panel: Panel, first_year: int, usual: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Region × future year: whether too many of some variable's months, over all runs, leave that month's record."""
    past = panel.weather[:, : first_year - panel.first_year]
    lowest = np.fmin.reduce(past, axis=1, keepdims=True)
    highest = np.fmax.reduce(past, axis=1, keepdims=True)
    runs_and_months = (0, 3)
    months_outside = ((changed < lowest) | (changed > highest)).sum(axis=runs_and_months)
    months_known = (~np.isnan(usual)).sum(axis=runs_and_months)
    shares = months_outside / np.maximum(months_known, 1)
    return (shares > _OUTSIDE_RECORD_SHARE).any(axis=-1)


def _notes(projection_notes: list[str], outside_record: np.ndarray) -> np.ndarray:
    """Region × year."""
    warning = _("The weather goes outside what the model was trained on for this region.")
    notes = np.empty(outside_record.shape, object)
    for region, note in enumerate(projection_notes):
        notes[region] = note
        notes[region, outside_record[region]] = f"{note} {warning}".strip()
    return notes


def _as_table(series: pd.DataFrame, years: np.ndarray, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """One series' years after another's, from columns of series × year."""
    names = series[SERIES].iloc[np.repeat(np.arange(len(series)), len(years))].reset_index(drop=True)
    return names.assign(year=np.tile(years, len(series)), **{name: values.ravel() for name, values in columns.items()})
