"""The range of a yield's response to a change of climate.

It combines the runs' drawn weather, the model's validated calibration, and the spread of a linear response over
resampled years.
"""

import numpy as np
import pandas as pd

from cropyield_desktop.samples.samples import Examples
from cropyield_desktop.training.draws import normal_draws
from cropyield_desktop.training.ranges import RANGE_QUANTILES
from cropyield_desktop.training.validation import ValidatedModel

# All these are judgements.
# However well a model validates, its response is not taken to be known better than this share of itself. At worst, and
# for a crop that was never validated, the error is as large as the response.
_MIN_CALIBRATION_ERROR = 0.25
_MAX_CALIBRATION_ERROR = 1.0
# Enough to estimate a deviation to about a tenth. The seed is fixed, so that a scenario repeats itself.
_RESAMPLES = 40
_RESAMPLING_SEED = 0
# A light ridge penalty for each row, since there can be more months and variables than years.
_PENALTY_PER_ROW = 0.05
# As in the built-in models, so that one freak year cannot set the slopes.
_DEPARTURE_LIMITS = (-1, 1.5)
# Evenly spaced errors that are added to each run.
_ERRORS_PER_RUN = 16
# Keeps a constant input from dividing by zero.
_TINY = 1e-9


def response_range_pct(change_by_run_pct: np.ndarray, deviation_pct: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper ends, series × year, for changes of run × series × year and errors of that deviation."""
    errors_pct = normal_draws(["response"], _ERRORS_PER_RUN, "scenario").reshape(-1, 1, 1, 1) * deviation_pct
    # No yield can fall by more than all of it.
    draws_pct = (change_by_run_pct + errors_pct).clip(min=-100)
    low_pct, high_pct = np.quantile(draws_pct, RANGE_QUANTILES, axis=(0, 1))
    return low_pct, high_pct


def calibration_error(trained: ValidatedModel, training: Examples, crops: pd.Series) -> np.ndarray:
    """For each of `crops`, the share of a predicted response by which the true one may differ.

    In validation, observed departures from the level should follow predicted ones with a slope of 1. The error combines
    the slope's distance from 1 with its standard error, for which a year counts once, since its rows share weather.
    """
    validation = trained.validation
    level_kg_ha = training.samples.table["level_kg_ha"][validation.index]
    predicted = validation["predicted"] - level_kg_ha
    observed = validation["observed"] - level_kg_ha
    terms = pd.DataFrame({"products": predicted * observed, "squares": predicted**2})
    by_year = terms.groupby([validation["crop"], validation["end"]]).sum()
    by_crop = by_year.groupby(level="crop").sum()
    slopes = by_crop["products"] / by_crop["squares"]
    misfit_by_year = by_year["products"] - by_year["squares"].mul(slopes, level="crop")
    standard_errors = np.sqrt((misfit_by_year**2).groupby(level="crop").sum()) / by_crop["squares"]
    errors = np.hypot(slopes - 1, standard_errors).clip(_MIN_CALIBRATION_ERROR, _MAX_CALIBRATION_ERROR)
    return crops.map(errors).fillna(_MAX_CALIBRATION_ERROR).to_numpy()


def resampling_spread_pct(training: Examples, crops: pd.Series, shifts: dict[str, np.ndarray]) -> np.ndarray:
    """Series × year: the deviation of a linear response to the shifts, when the past years are drawn again.

    `crops` has each series' crop. `shifts` has, by weather column, series × year: how far the scenario moves it. A
    warming of every month adds up many slopes that are each mostly noise, so even its sign can be in doubt.
    """
    table = training.samples.table
    names = [name for name in shifts if name in table]
    if not names:
        # One column serves every year.
        return np.zeros((len(crops), 1))
    weather = table[names].to_numpy()
    departures = (training.yield_kg_ha / table["level_kg_ha"].to_numpy() - 1).clip(*_DEPARTURE_LIMITS)
    years = training.samples.keys["end"].to_numpy()
    spread_pct = np.zeros(shifts[names[0]].shape)
    for crop, rows in training.samples.keys.groupby("crop").indices.items():
        scale = weather[rows].std(axis=0) + _TINY
        slopes = _resampled_slopes(weather[rows] / scale, departures[rows], years[rows])
        of_crop = (crops == crop).to_numpy()
        scaled_shifts = np.stack([shifts[name][of_crop] for name in names], axis=-1) / scale
        spread_pct[of_crop] = 100 * (scaled_shifts @ slopes.T).std(axis=-1)
    return spread_pct


def _resampled_slopes(weather: np.ndarray, departures: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Resample × weather column: ridge slopes, with a random weight for each whole year (a Bayesian bootstrap)."""
    row_count, column_count = weather.shape
    # With the departures as a last column, one matrix of products holds both sides of a year's equations.
    joined = np.column_stack([weather, departures - departures.mean()])
    products_by_year = np.array([joined[years == year].T @ joined[years == year] for year in np.unique(years)])
    year_weights = np.random.default_rng(_RESAMPLING_SEED).exponential(size=(_RESAMPLES, len(products_by_year)))
    products = np.tensordot(year_weights, products_by_year, axes=1)
    penalty = _PENALTY_PER_ROW * row_count * np.eye(column_count)
    return np.linalg.solve(products[:, :-1, :-1] + penalty, products[:, :-1, -1:])[..., 0]
