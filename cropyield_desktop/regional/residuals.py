"""How a regional model did on past years, beside the five-year average and the trend."""

import numpy as np
import pandas as pd

from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, find_model
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.regional.regions import Regions, training_examples
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.panel import MEMORY_YEARS, Panel
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.samples.samples import REGION_SAMPLE_KEY_COLUMNS, Examples
from cropyield_desktop.samples.series_keys import SERIES
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.scheduling import fit_all
from cropyield_desktop.training.validation import MIN_EXAMPLES

REGIONAL_VALIDATION_COLUMNS: Columns = REGION_SAMPLE_KEY_COLUMNS | {
    "observed": "the yield, in kg/ha",
    "predicted": "what the model gave from earlier years alone, in kg/ha",
    "baseline": "the mean of the series' last five yields, in kg/ha",
    "trend": "the series' straight line carried to the year, in kg/ha",
}
RESIDUAL_COLUMNS: Columns = {
    "crop": "the crop",
    "count": "the number of yields that were compared",
    "residual_mean": "the mean of observed minus predicted, in kg/ha",
    "residual_variance": "the variance of observed minus predicted, in (kg/ha)²",
    "rmse": "the model's root mean squared error, in kg/ha",
    "baseline_rmse": "that of the five-year average",
    "trend_rmse": "that of the trend",
}


def walk_forward(regions: Regions, from_year: int, through_month: int, choice: ModelChoice, job: Job) -> pd.DataFrame:
    """Each year from that one, predicted by a model fitted on the years before it: `REGIONAL_VALIDATION_COLUMNS`."""
    years = range(from_year, regions.last_year + 1)
    compared = []
    for index, year in enumerate(years):
        stage = job.step(index, len(years))
        panel = regions.panel(year, through_month)
        observed_kg_ha = _observed_kg_ha(regions, panel, year)
        series = np.flatnonzero(~np.isnan(observed_kg_ha))
        if len(series):
            held_out = Examples(region_samples(panel, series, year, through_month), observed_kg_ha[series])
            training = training_examples(panel, year, through_month, stage)
            compared.append(_fit_and_compare(training, held_out, choice, stage))
    if not compared:
        raise Refusal(_("There is no regional yield from {year} on to compare with.", year=from_year))
    return pd.concat(compared, ignore_index=True)


def residuals_by_crop(validation: pd.DataFrame) -> pd.DataFrame:
    """The `RESIDUAL_COLUMNS` of rows with the `REGIONAL_VALIDATION_COLUMNS`."""
    errors = validation[["predicted", "baseline", "trend"]].rsub(validation["observed"], axis=0)
    residuals = errors["predicted"].groupby(validation["crop"])
    rmse = np.sqrt((errors**2).groupby(validation["crop"]).mean())
    by_crop = {
        "count": residuals.size(),
        "residual_mean": residuals.mean(),
        "residual_variance": residuals.var(ddof=0),
        "rmse": rmse["predicted"],
        "baseline_rmse": rmse["baseline"],
        "trend_rmse": rmse["trend"],
    }
    return pd.DataFrame(by_crop).round(1).reset_index()


def _fit_and_compare(training: Examples, held_out: Examples, choice: ModelChoice, job: Job) -> pd.DataFrame:
    """The held-out rows with the `REGIONAL_VALIDATION_COLUMNS`. As in a forecast, too few rows get the average."""
    recipe = choice.recipe()
    if len(training.yield_kg_ha) < MIN_EXAMPLES:
        recipe = Recipe(find_model(BASELINE_MODEL, "regions"))
    (fitted,) = fit_all([FitTask(recipe, training, held_out)], choice.device, job)
    return held_out.samples.keys.assign(
        observed=held_out.yield_kg_ha,
        predicted=fitted.predicted_kg_ha,
        baseline=held_out.samples.table["recent_mean_kg_ha"],
        trend=held_out.samples.table["trend_kg_ha"],
    )


def _observed_kg_ha(regions: Regions, panel: Panel, year: int) -> np.ndarray:
    """For each of the panel's series, its yield in that year. NaN where it has none, or no earlier one.

    A series of farms is stated at the level of its latest year's farms, so adding a year restates its whole past. The
    year's yield is scaled back by as much as the past moved, to the level at which the model saw that past.
    """
    with_year, _left_out = regions.series(year + 1)
    by_year = with_year.pivot(index=SERIES, columns="year", values="yield_kg_ha")
    panel_series = pd.MultiIndex.from_frame(panel.series[SERIES])
    restated_kg_ha = by_year.reindex(panel_series, columns=range(year - MEMORY_YEARS, year + 1)).to_numpy()
    column = year - panel.first_year
    past_as_seen = np.nansum(panel.yields_kg_ha[:, column - MEMORY_YEARS : column], axis=1)
    past_restated = np.nansum(restated_kg_ha[:, :-1], axis=1)
    return restated_kg_ha[:, -1] * past_as_seen / np.where(past_restated > 0, past_restated, np.nan)
