"""Rolling yields forward under a changed climate, against the same run under an unchanged one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cropyield_desktop.regional.climate_change import ClimateChange, Scenario, climate_change
from cropyield_desktop.regional.forecast import Regions, training_rows
from cropyield_desktop.regional.response_uncertainty import relative_doubt, sampling_doubt_pct
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.panel import CLIMATE_YEARS, Panel
from cropyield_desktop.samples.regions import region_samples, weather_shifts
from cropyield_desktop.samples.yearly_series import SERIES
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.ranges import RANGE_QUANTILES, normal_draws
from cropyield_desktop.training.validation import ValidatedModel

MAX_YEARS_AHEAD = 100
_ACTIVE_YEARS = 3
_SERIES_AT_ONCE = 4000
_MOST_RUNS, _FEWEST_RUNS = 20, 4
_UNSEEN_SHARE = 0.1


def run_scenario(regions: Regions, scenario: Scenario, choice: ModelChoice, job: Job) -> pd.DataFrame:
    first = regions.last_year + 1
    if not first <= scenario.to_year < first + MAX_YEARS_AHEAD:
        raise Refusal(_("Choose a year from {first} to {last}.", first=first, last=first + MAX_YEARS_AHEAD - 1))
    # With one year more, for seasons that end in the next.
    years, month = np.arange(first, scenario.to_year + 2), scenario.through_month
    panel = regions.panel(first, max(0, month - 12), scenario.to_year)
    if scenario.irrigation_change_points and "irrigated_pct" not in panel.attributes:
        raise Refusal(_("The yields have no irrigated share, so it cannot be changed."))
    change, start = climate_change(scenario, panel, years), first - panel.first_year
    rows = training_rows(panel, first, month, job)
    trained = regions.trained(rows, choice, job.part(0, 0.4))
    active = np.flatnonzero(~np.isnan(panel.yields_kg_ha[:, start - _ACTIVE_YEARS : start]).all(axis=1))
    runs = int(np.clip(_SERIES_AT_ONCE // len(active), _FEWEST_RUNS, _MOST_RUNS))
    usual = _drawn_weather(panel, start, runs, choice.seed)
    changed = usual * change.factors + change.shifts
    baseline = _roll(_copies(panel, active, usual, Scenario(0)), years[:-1], month, trained, job.part(0.4, 0.7))
    yields = _roll(_copies(panel, active, changed, scenario), years[:-1], month, trained, job.part(0.7, 1))
    baseline, yields = (values.reshape(runs, len(active), -1) for values in (baseline, yields))
    series = panel.series.iloc[active]
    usual_kg_ha = np.maximum(baseline.mean(axis=0), 1e-9)
    middle = 100 * (yields - baseline).mean(axis=0) / usual_kg_ha
    shifts = weather_shifts(panel, usual, changed, month)
    sampling = sampling_doubt_pct(
        rows, series["crop"], {name: values[series["place"], :-1] for name, values in shifts.items()}
    )
    doubt = np.hypot(
        sampling, middle * series["crop"].map(relative_doubt(trained, rows)).fillna(1.0).to_numpy()[:, None]
    )
    errors = normal_draws(["response"], 16, "scenario").reshape(-1, 1, 1, 1) * doubt
    draws = (100 * (yields - baseline) / usual_kg_ha + errors).clip(-100)
    low, high = np.quantile(draws, RANGE_QUANTILES, axis=(0, 1))
    figures = {
        "yield_kg_ha": yields.mean(axis=0).round(1),
        "baseline_kg_ha": baseline.mean(axis=0).round(1),
        "change_pct": middle.round(2) + 0,
        "change_low_pct": np.minimum(low, middle).round(2) + 0,
        "change_high_pct": np.maximum(high, middle).round(2) + 0,
        "note": _notes(panel, start, changed, usual, change)[series["place"]],
    }
    table = series[SERIES].iloc[np.repeat(np.arange(len(active)), len(years) - 1)].reset_index(drop=True)
    return table.assign(
        year=np.tile(years[:-1], len(active)), **{name: values.ravel() for name, values in figures.items()}
    )


def _drawn_weather(panel: Panel, start: int, runs: int, seed: int) -> np.ndarray:
    """Run × region × future year × month × variable: recent years in shuffled order, the same year everywhere."""
    recorded = np.flatnonzero(~np.isnan(panel.weather[:, :start]).all(axis=(0, 2, 3)))[-CLIMATE_YEARS:]
    random, pool = np.random.default_rng(seed), recorded if len(recorded) else np.zeros(1, int)
    picks = np.array([np.resize(random.permutation(pool), runs) for _year in range(panel.weather.shape[1] - start)]).T
    drawn = panel.weather[:, picks].swapaxes(0, 1)
    return np.where(np.isnan(drawn), panel.normals[:, None], drawn)


def _copies(panel: Panel, active: np.ndarray, future: np.ndarray, scenario: Scenario) -> Panel:
    """The active series once for each run, with that run's weather and the scenario's farming."""
    runs, regions, start = len(future), len(panel.weather), panel.weather.shape[1] - future.shape[2]
    rows = np.tile(active, runs)
    weather = np.tile(panel.weather, (runs, 1, 1, 1))
    weather[:, start:] = future.reshape(runs * regions, *future.shape[2:])
    attributes = {name: grid[rows] for name, grid in panel.attributes.items()}
    if "area_ha" in attributes:
        attributes["area_ha"][:, start:] *= 1 + scenario.area_change_pct / 100
    if "irrigated_pct" in attributes:
        shares = attributes["irrigated_pct"][:, start:]
        np.clip(shares + scenario.irrigation_change_points, 0, 100, out=shares)
    series = panel.series.iloc[rows].reset_index(drop=True)
    series["place"] += np.repeat(np.arange(runs), len(active)) * regions
    normals = np.tile(panel.normals, (runs, 1, 1))
    return replace(
        panel,
        series=series,
        yields_kg_ha=panel.yields_kg_ha[rows],
        listed=panel.listed[rows],
        attributes=attributes,
        weather=weather,
        normals=normals,
    )


def _roll(panel: Panel, years: np.ndarray, through_month: int, trained: ValidatedModel, job: Job) -> np.ndarray:
    """Series × year. Each year's predictions become the next year's history."""
    for index, year in enumerate(years):
        job.report(index / len(years), _("Rolling forward to {year}", year=year))
        samples = region_samples(panel, np.arange(len(panel.series)), year, through_month)
        panel.yields_kg_ha[:, year - panel.first_year] = trained.fitted.predict(samples, job)
    return panel.yields_kg_ha[:, years - panel.first_year]


def _notes(panel: Panel, start: int, changed: np.ndarray, usual: np.ndarray, change: ClimateChange) -> np.ndarray:
    """Region × year."""
    past = panel.weather[:, :start]
    lowest, highest = (extreme.reduce(past, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
    outside = ((changed < lowest) | (changed > highest)).sum(axis=(0, 3))
    unseen = (outside / np.maximum((~np.isnan(usual)).sum(axis=(0, 3)), 1)).max(axis=-1, initial=0)[
        :, :-1
    ] > _UNSEEN_SHARE
    warning = _("The weather goes outside what the model was trained on for this region.")
    return np.array(
        [
            [f"{note} {warning if flag else ''}".strip() for flag in flags]
            for note, flags in zip(change.notes, unseen, strict=True)
        ],
        object,
    )
