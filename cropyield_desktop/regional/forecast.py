"""A year's yield for every regional series, through the same training and ranges as cycles."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.forecasting.outlook import YIELD_COLUMNS
from cropyield_desktop.plugin_host.fitting import FitTask, Recipe
from cropyield_desktop.plugin_host.registry import BASELINE_MODEL, find_model
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import known_on
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.panel import MEMORY_YEARS, Panel, make_panel
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.samples.samples import Examples, join_samples
from cropyield_desktop.samples.yearly_series import SERIES, RegionalRecords, SeriesFilters, yearly_series
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.ranges import ErrorSpread
from cropyield_desktop.training.scheduling import fit_all
from cropyield_desktop.training.stored import trained_model
from cropyield_desktop.training.validation import MIN_ROWS, ValidatedModel

_SHORT_SERIES_YEARS = 5


@dataclass(frozen=True, eq=False)
class Regions:
    workspace: Workspace
    records: RegionalRecords
    filters: SeriesFilters

    @classmethod
    def of(cls, workspace: Workspace, records: Records, as_of: pd.Timestamp, filters: SeriesFilters) -> "Regions":
        own = records.yields.empty if filters.own_cycles is None else filters.own_cycles
        return cls(workspace, RegionalRecords.of(records, known_on(records, as_of) if own else None), filters)

    @property
    def last_year(self) -> int:
        """The latest with a yield."""
        years = self.records.yields["year"][self.records.yields["yield_kg_ha"].notna()]
        if years.empty:
            raise Refusal(_("The workspace has no regional yields, and no finished year of its own cycles."))
        return int(years.max())

    def series(self, before: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """`yearly_series` from the yields before that year. Later ones would move the chaining of farms."""
        rows = self.records.yields[self.records.yields["year"] <= before]
        return yearly_series(rows.assign(yield_kg_ha=rows["yield_kg_ha"].where(rows["year"] < before)), self.filters)

    def panel(self, year: int, through_month: int, last_year: int = 0) -> Panel:
        series = self.series(year)[0]
        if series["yield_kg_ha"].isna().all():
            raise Refusal(_("No regional yield before {year} is left to learn from.", year=year))
        return make_panel(series, self.records.weather, year, through_month, max(year, last_year))

    def trained(self, rows: Examples, choice: ModelChoice, job: Job) -> ValidatedModel:
        # No crop has an empty name, so this subject is the regions' alone.
        return trained_model(self.workspace, "", choice.recipe(), rows, choice.device, job)


@dataclass(frozen=True, eq=False)
class RegionalForecast:
    table: pd.DataFrame
    trained: ValidatedModel
    validation: pd.DataFrame
    """The model's validation rows, with the `trend` beside the `baseline` average."""


def training_rows(panel: Panel, year: int, through_month: int, job: Job) -> Examples:
    """Every earlier yield that has a year before it in its series."""
    known = ~np.isnan(panel.yields_kg_ha)
    parts, yields = [], []
    for now in range(MEMORY_YEARS, year - panel.first_year):
        job.check()
        if len(rows := np.flatnonzero(known[:, now] & known[:, now - MEMORY_YEARS : now].any(axis=1))):
            parts.append(region_samples(panel, rows, panel.first_year + now, through_month))
            yields.append(panel.yields_kg_ha[rows, now])
    if not parts:
        raise Refusal(_("Regional forecasts need a series with at least two years before {year}.", year=year))
    return Examples(join_samples(parts), np.concatenate(yields))


def regional_forecast(
    regions: Regions, year: int, through_month: int, choice: ModelChoice, job: Job
) -> RegionalForecast:
    panel = regions.panel(year, through_month)
    now = year - panel.first_year
    wanted = np.flatnonzero(panel.listed[:, now] | ~np.isnan(panel.yields_kg_ha[:, now - 1]))
    if not len(wanted):
        raise Refusal(_("No series has a row in {year} or a yield in {before}.", year=year, before=year - 1))
    rows = training_rows(panel, year, through_month, job)
    trained, samples = regions.trained(rows, choice, job), region_samples(panel, wanted, year, through_month)
    levelled = samples.table["level_kg_ha"].notna().to_numpy()
    predicted = np.where(levelled, trained.fitted.predict(samples, job), np.nan)
    low, high = predicted.copy(), predicted.copy()
    for crop, places in samples.keys.groupby("crop").indices.items():
        errors = ErrorSpread.learn(trained.validation[trained.validation["crop"] == crop])
        low[places], high[places] = errors.range(predicted[places], samples.keys["spread"].to_numpy()[places])
    months = panel.weather[panel.series["place"].iloc[wanted], now : now + 2].reshape(len(wanted), 24, -1)[
        :, :through_month
    ]
    missing = (
        np.isnan(months).all(axis=2) & ~np.isnan(panel.normals).all(axis=(0, 2))[np.arange(through_month) % 12]
    ).sum(axis=1)
    notes = [_note(*facts, trained) for facts in zip(levelled, samples.table["years_known"], missing, strict=True)]
    figures = dict(zip(YIELD_COLUMNS, np.round([predicted, low, high], 1), strict=True))
    table = panel.series[SERIES].iloc[wanted].assign(year=year, **figures, note=notes)
    table = table.assign(
        **{name: samples.table[name].round(1).to_numpy() for name in ("recent_mean_kg_ha", "trend_kg_ha")}
    )
    return RegionalForecast(table, trained, trained.validation.assign(trend=rows[0].table["trend_kg_ha"]))


def walk_forward(regions: Regions, from_year: int, through_month: int, choice: ModelChoice, job: Job) -> pd.DataFrame:
    """Each year from that one, predicted by a model fitted on the years before it."""
    recipe, years, parts = choice.recipe(), range(from_year, regions.last_year + 1), []
    for index, year in enumerate(years):
        panel, stage = regions.panel(year, through_month), job.step(index, len(years))
        observed = _observed(regions, panel, year)
        if len(wanted := np.flatnonzero(~np.isnan(observed))):
            samples, rows = (
                region_samples(panel, wanted, year, through_month),
                training_rows(panel, year, through_month, stage),
            )
            usable = recipe if len(rows[1]) >= MIN_ROWS else Recipe(find_model(BASELINE_MODEL, "regions"))
            (fitted,) = fit_all([FitTask(usable, rows, Examples(samples, observed[wanted]))], choice.device, stage)
            plain = {"baseline": samples.table["recent_mean_kg_ha"], "trend": samples.table["trend_kg_ha"]}
            parts.append(samples.keys.assign(observed=observed[wanted], predicted=fitted.predicted_kg_ha, **plain))
    if not parts:
        raise Refusal(_("There is no regional yield from {year} on to compare with.", year=from_year))
    return pd.concat(parts, ignore_index=True)


def residuals_by_crop(rows: pd.DataFrame) -> pd.DataFrame:
    """Of observed minus predicted, in kg/ha."""
    errors = rows[["predicted", "baseline", "trend"]].rsub(rows["observed"], axis=0)
    residuals, rmse = errors["predicted"].groupby(rows["crop"]), np.sqrt((errors**2).groupby(rows["crop"]).mean())
    table = pd.DataFrame(
        {"count": residuals.size(), "residual_mean": residuals.mean(), "residual_variance": residuals.var(ddof=0)}
    )
    return (
        table.assign(rmse=rmse["predicted"], baseline_rmse=rmse["baseline"], trend_rmse=rmse["trend"])
        .round(1)
        .reset_index()
    )


def _observed(regions: Regions, panel: Panel, year: int) -> np.ndarray:
    """The year's yields of the series that have a past, at the level at which the panel states that past."""
    later = regions.series(year + 1)[0].pivot(index=SERIES, columns="year", values="yield_kg_ha")
    later = later.reindex(
        pd.MultiIndex.from_frame(panel.series[SERIES]), columns=range(year - MEMORY_YEARS, year + 1)
    ).to_numpy()
    now = year - panel.first_year
    before, restated = (
        np.nansum(panel.yields_kg_ha[:, now - MEMORY_YEARS : now], axis=1),
        np.nansum(later[:, :-1], axis=1),
    )
    return later[:, -1] * before / np.where(restated > 0, restated, np.nan)


def _note(levelled: bool, years: float, missing_months: int, trained: ValidatedModel) -> str:
    parts = [
        not levelled and _("This crop has no earlier yield in any region."),
        levelled and not years and _("This series has no earlier yield, so it starts from the crop's other regions."),
        0 < years < _SHORT_SERIES_YEARS and _("Earlier years: only {count:g}.", count=years),
        trained.row_count < MIN_ROWS
        and _("Only {count} past harvests, so this is their average.", count=trained.row_count),
        missing_months and _("Months with no weather, taken as usual: {count}.", count=missing_months),
    ]
    return " ".join(str(part) for part in parts if part)
