"""A year's yield for every regional series, through the same training and ranges as cycles."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.columns import Columns
from cropyield_desktop.regional.regions import Regions, training_examples
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.panel import Panel
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.samples.samples import Samples
from cropyield_desktop.samples.series_keys import SERIES
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.ranges import ErrorSpread
from cropyield_desktop.training.validation import MIN_EXAMPLES, ValidatedModel, few_harvests_note

REGIONAL_FORECAST_COLUMNS: Columns = {
    "region": "the region",
    "crop": "the crop",
    "year": "the year of harvest",
    "yield_kg_ha": "the predicted yield, or NaN for a crop with no earlier yield in any region",
    "yield_low_kg_ha": "the lower end of its 80% range",
    "yield_high_kg_ha": "the upper end of its 80% range",
    "note": "what the forecast lacks, in words, or empty",
    "recent_mean_kg_ha": "the mean of the series' last five yields",
    "trend_kg_ha": "the series' straight line carried to the year",
}
# A series gets a note until it has the years of the five-year average that stands beside it.
_SHORT_SERIES_YEARS = 5


@dataclass(frozen=True, eq=False)
class RegionalForecast:
    """A year's forecast, with the model behind it and how that model did on the latest years."""

    table: pd.DataFrame
    """A row for each series, with the `REGIONAL_FORECAST_COLUMNS`."""
    trained: ValidatedModel
    validation: pd.DataFrame
    """The rows of the model's forward folds, with the `residuals.REGIONAL_VALIDATION_COLUMNS`."""


def regional_forecast(
    regions: Regions, year: int, through_month: int, choice: ModelChoice, job: Job
) -> RegionalForecast:
    """The year's yields, from earlier years and its own weather through that month: 0 for none, 13 for next January."""
    panel = regions.panel(year, through_month)
    series = _series_to_forecast(panel, year)
    training = training_examples(panel, year, through_month, job)
    trained = regions.trained(training, choice, job)
    samples = region_samples(panel, series, year, through_month)

    has_level = samples.table["level_kg_ha"].notna().to_numpy()
    predicted_kg_ha = np.where(has_level, trained.fitted.predict(samples, job), np.nan)
    low_kg_ha, high_kg_ha = _range_kg_ha(predicted_kg_ha, samples, trained)
    missing_months = _months_without_weather(panel, series, year, through_month)
    notes = [
        _note(has_level=levelled, years_known=years, missing_months=months, training_rows=trained.example_count)
        for levelled, years, months in zip(has_level, samples.table["years_known"], missing_months, strict=True)
    ]
    names = panel.series[SERIES].iloc[series]
    table = names.assign(
        year=year,
        yield_kg_ha=predicted_kg_ha.round(1),
        yield_low_kg_ha=low_kg_ha.round(1),
        yield_high_kg_ha=high_kg_ha.round(1),
        note=notes,
        recent_mean_kg_ha=samples.table["recent_mean_kg_ha"].round(1).to_numpy(),
        trend_kg_ha=samples.table["trend_kg_ha"].round(1).to_numpy(),
    )
    validation = trained.validation.assign(trend=training.samples.table["trend_kg_ha"])
    return RegionalForecast(table, trained, validation)


def _series_to_forecast(panel: Panel, year: int) -> np.ndarray:
    """The positions of the series that have a row in the year, or a yield in the year before."""
    column = year - panel.first_year
    series = np.flatnonzero(panel.listed[:, column] | ~np.isnan(panel.yields_kg_ha[:, column - 1]))
    if not len(series):
        raise Refusal(_("No series has a row in {year} or a yield in {before}.", year=year, before=year - 1))
    return series


def _range_kg_ha(
    predicted_kg_ha: np.ndarray, samples: Samples, trained: ValidatedModel
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's lower and upper end, from the model's validation errors on its crop."""
    low_kg_ha = predicted_kg_ha.copy()
    high_kg_ha = predicted_kg_ha.copy()
    spreads = samples.keys["spread"].to_numpy()
    for crop, rows in samples.keys.groupby("crop").indices.items():
        errors = ErrorSpread.learn(trained.validation[trained.validation["crop"] == crop])
        low_kg_ha[rows], high_kg_ha[rows] = errors.range(predicted_kg_ha[rows], spreads[rows])
    return low_kg_ha, high_kg_ha


def _months_without_weather(panel: Panel, series: np.ndarray, year: int, through_month: int) -> np.ndarray:
    """For each series, how many of the months asked for have no weather. A month that no region records is no gap."""
    column = year - panel.first_year
    months = np.arange(through_month)
    years_ahead, calendar_months = np.divmod(months, 12)
    region_places = panel.series["place"].to_numpy()[series]
    weather = panel.weather[:, column + years_ahead, calendar_months][region_places]
    is_empty = np.isnan(weather).all(axis=2)
    is_recorded = ~np.isnan(panel.normals).all(axis=(0, 2))
    return (is_empty & is_recorded[calendar_months]).sum(axis=1)


def _note(*, has_level: bool, years_known: float, missing_months: int, training_rows: int) -> str:
    sentences = []
    if not has_level:
        sentences.append(_("This crop has no earlier yield in any region."))
    elif not years_known:
        sentences.append(_("This series has no earlier yield, so it starts from the crop's other regions."))
    if 0 < years_known < _SHORT_SERIES_YEARS:
        sentences.append(_("Earlier years: only {count:g}.", count=years_known))
    if training_rows < MIN_EXAMPLES:
        sentences.append(few_harvests_note(training_rows))
    if missing_months:
        sentences.append(_("Months with no weather, taken as usual: {count}.", count=missing_months))
    return " ".join(sentences)
