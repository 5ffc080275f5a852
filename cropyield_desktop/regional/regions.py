"""A workspace's regional records as known before a year: its series, its panel, and a model trained on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import known_on
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.samples.panel import MEMORY_YEARS, Panel, make_panel
from cropyield_desktop.samples.regions import region_samples
from cropyield_desktop.samples.samples import Examples, join_samples
from cropyield_desktop.samples.yearly_series import RegionalRecords, SeriesFilters, yearly_series
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.training.choice import ModelChoice
from cropyield_desktop.training.stored import trained_model
from cropyield_desktop.training.validation import ValidatedModel

# Models are stored by crop. No crop has an empty name, so that place is free for the one model of all regions.
_STORED_UNDER = ""


@dataclass(frozen=True, eq=False)
class Regions:
    """What every regional forecast, residual and scenario starts from."""

    workspace: Workspace
    records: RegionalRecords
    filters: SeriesFilters

    @classmethod
    def of(cls, workspace: Workspace, records: Records, as_of: pd.Timestamp, filters: SeriesFilters) -> "Regions":
        """The regional tables, and where the filters ask for them, the workspace's own cycles as known on `as_of`."""
        with_own_cycles = records.yields.empty if filters.own_cycles is None else filters.own_cycles
        known = known_on(records, as_of) if with_own_cycles else None
        return cls(workspace, RegionalRecords.of(records, known), filters)

    @property
    def last_year(self) -> int:
        """The latest year with a yield. Refuses if there is none."""
        years = self.records.yields.dropna(subset="yield_kg_ha")["year"]
        if years.empty:
            raise Refusal(_("The workspace has no regional yields, and no finished year of its own cycles."))
        return int(years.max())

    def series(self, before: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The two frames of `yearly_series`, from the yields before that year and the year's own rows without theirs.

        Later yields would change the farms' levels, and with them the earlier years of a series.
        """
        rows = self.records.yields[self.records.yields["year"] <= before]
        earlier_kg_ha = rows["yield_kg_ha"].where(rows["year"] < before)
        return yearly_series(rows.assign(yield_kg_ha=earlier_kg_ha), self.filters)

    def panel(self, year: int, through_month: int, last_year: int = 0) -> Panel:
        """What is known for a forecast of `year`, with room to roll forward to `last_year`."""
        series, _left_out = self.series(year)
        if series["yield_kg_ha"].isna().all():
            raise Refusal(_("No regional yield before {year} is left to learn from.", year=year))
        return make_panel(series, self.records.weather, year, through_month, max(year, last_year))

    def trained(self, examples: Examples, choice: ModelChoice, job: Job) -> ValidatedModel:
        """The chosen model for these examples: the stored one if it is the same, and otherwise newly trained."""
        return trained_model(self.workspace, _STORED_UNDER, choice.recipe(), examples, choice.device, job)


def training_examples(panel: Panel, year: int, through_month: int, job: Job) -> Examples:
    """Every yield before `year` that has an earlier one in its series."""
    has_yield = ~np.isnan(panel.yields_kg_ha)
    samples_by_year = []
    yields_by_year = []
    for column in range(MEMORY_YEARS, year - panel.first_year):
        job.check()
        has_history = has_yield[:, column - MEMORY_YEARS : column].any(axis=1)
        series = np.flatnonzero(has_yield[:, column] & has_history)
        if len(series):
            samples_by_year.append(region_samples(panel, series, panel.first_year + column, through_month))
            yields_by_year.append(panel.yields_kg_ha[series, column])
    if not samples_by_year:
        raise Refusal(_("Regional forecasts need a series with at least two years before {year}.", year=year))
    return Examples(join_samples(samples_by_year), np.concatenate(yields_by_year))
