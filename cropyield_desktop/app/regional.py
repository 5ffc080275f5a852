"""Yields by region and year: the series, their forecasts and their residuals."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from cropyield_desktop.app.basis import Basis
from cropyield_desktop.app.limits import check_numbers
from cropyield_desktop.app.model_choice import ModelRequest, choose_model
from cropyield_desktop.regional.forecast import regional_forecast
from cropyield_desktop.regional.regions import Regions
from cropyield_desktop.regional.residuals import residuals_by_crop, walk_forward
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.samples.yearly_series import SeriesFilters
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice


@dataclass(frozen=True, eq=False)
class RegionalData:
    """The regional records at one revision, and what the filters make of them."""

    basis: Basis
    regions: Regions
    filters: SeriesFilters
    last_year: int
    """The latest with a yield."""
    series: pd.DataFrame
    left_out: pd.DataFrame
    """This and the series are the two tables of `yearly_series`."""

    def choose_model(self, request: ModelRequest, job: Job) -> tuple[ModelChoice, Basis]:
        """The model to use on these records, and the basis of whatever it makes of them."""
        choice = choose_model(self.regions.workspace, request, "regions", job)
        return choice, replace(self.basis, model=choice.model.name, model_version=choice.model.version, kind="regions")


@dataclass(frozen=True, eq=False)
class YearForecast:
    """One year's yield for every series, and how its model did on earlier years."""

    basis: Basis
    model: str
    """The one that really made it: `average` where there are too few rows for any other."""
    table: pd.DataFrame
    validation: pd.DataFrame
    """This and the table are those of `RegionalForecast`."""
    residuals: pd.DataFrame
    """`residuals_by_crop` of the validation rows."""
    losses: list[dict[str, float]]


def saved_filters(workspace: Workspace) -> SeriesFilters:
    """The workspace's filters. Its own cycles count, unless it says otherwise, only if it has no regional yields."""
    filters = SeriesFilters(**workspace.documents("settings").get("regional_filters", {}))
    if filters.own_cycles is None:
        return replace(filters, own_cycles=workspace.records().yields.empty)
    return filters


def save_filters(workspace: Workspace, min_farms: int, min_years: int, *, own_cycles: bool) -> None:
    """Make these the workspace's filters."""
    check_numbers(min_farms=min_farms, min_years=min_years)
    workspace.save_document("settings", "regional_filters", asdict(SeriesFilters(min_farms, min_years, own_cycles)))


def read_regions(
    workspace: Workspace,
    as_of: pd.Timestamp,
    before_year: int | None = None,
    *,
    min_farms: int | None = None,
    min_years: int | None = None,
    own_cycles: bool | None = None,
) -> RegionalData:
    """The series from the yields before that year, by default all up to the as-of date's.

    A filter that is given overrides the workspace's.
    """
    filters: dict[str, Any] = {"min_farms": min_farms, "min_years": min_years, "own_cycles": own_cycles}
    chosen = replace(saved_filters(workspace), **{name: value for name, value in filters.items() if value is not None})
    check_numbers(min_farms=chosen.min_farms, min_years=chosen.min_years)
    records = workspace.records()
    regions = Regions.of(workspace, records, as_of, chosen)
    series, left_out = regions.series(before_year or min(regions.last_year, as_of.year) + 1)
    return RegionalData(Basis(records.revision, as_of), regions, chosen, regions.last_year, series, left_out)


def left_out_notes(data: RegionalData) -> list[str]:
    """A sentence for each series, or year of one, that the filters left out."""
    notes = []
    for row in data.left_out.itertuples():
        what = f"{row.region}, {row.crop}" if pd.isna(row.year) else f"{row.region}, {row.crop}, {row.year:g}"
        notes.append(_("Left out: {what}. {reason}", what=what, reason=row.note))
    return notes


def forecast_year(data: RegionalData, year: int, through_month: int, request: ModelRequest, job: Job) -> YearForecast:
    """The year's forecast from earlier years, and from its own weather through that month."""
    check_numbers(year=year, through_month=through_month)
    choice, basis = data.choose_model(request, job)
    result = regional_forecast(data.regions, year, through_month, choice, job)
    fitted = result.trained.fitted
    return YearForecast(
        basis=basis,
        model=fitted.recipe.model.name,
        table=result.table,
        validation=result.validation,
        residuals=residuals_by_crop(result.validation),
        losses=fitted.losses,
    )


def residuals_since(
    data: RegionalData, from_year: int, through_month: int, request: ModelRequest, job: Job
) -> pd.DataFrame:
    """`residuals_by_crop` of each year from that one, predicted by a model that was fitted on the years before it."""
    check_numbers(from_year=from_year, through_month=through_month)
    choice, basis = data.choose_model(request, job)
    return basis.stamp(residuals_by_crop(walk_forward(data.regions, from_year, through_month, choice, job)))
