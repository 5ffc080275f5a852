"""The Python API's `regional` part: a method for each of those commands."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from cropyield_desktop.app.clock import today
from cropyield_desktop.app.limits import check_numbers
from cropyield_desktop.app.model_choice import ModelRequest
from cropyield_desktop.app.regional import RegionalData, forecast_year, left_out_notes, read_regions, residuals_since
from cropyield_desktop.app.scenarios import ScenarioRequest, run_scenario
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.store.workspace import Workspace


class RegionalCommands:
    """The `regional` commands. Each also takes the filters `min_farms`, `min_years` and `own_cycles`."""

    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace = workspace
        self._job = job

    def series(self, **filters: Any) -> pd.DataFrame:
        """The yearly series, with farms aggregated."""
        data = self._read(filters)
        return data.basis.stamp(data.series)

    def forecast(
        self,
        *,
        year: int,
        through_month: int = 0,
        model: str | None = None,
        seed: int = 0,
        device: str = "auto",
        **filters: Any,
    ) -> pd.DataFrame:
        """A year's yield for each series, from earlier years and its own weather through that month."""
        check_numbers(year=year)
        request = ModelRequest(model, seed, device)
        result = forecast_year(self._read(filters, year), year, through_month, request, self._job)
        return replace(result.basis, model=result.model).stamp(result.table)

    def residuals(
        self,
        *,
        from_year: int,
        through_month: int = 0,
        model: str | None = None,
        seed: int = 0,
        device: str = "auto",
        **filters: Any,
    ) -> pd.DataFrame:
        """By crop, the errors of walking forward from that year."""
        request = ModelRequest(model, seed, device)
        return residuals_since(self._read(filters), from_year, through_month, request, self._job)

    def scenario(
        self,
        *,
        to_year: int,
        warming: float | Sequence[float] | None = None,
        rain_change: float | Sequence[float] | None = None,
        weather: str | PathLike[str] | None = None,
        irrigation_change: float = 0.0,
        area_change: float = 0.0,
        save: str | None = None,
        through_month: int = 12,
        model: str | None = None,
        seed: int = 0,
        device: str = "auto",
        **filters: Any,
    ) -> pd.DataFrame:
        """Yields rolled forward under a changed climate, against an unchanged one. `save` keeps it under that name."""
        wanted = ScenarioRequest(
            to_year=to_year,
            warming_c=warming,
            rain_change_pct=rain_change,
            projection=Path(weather) if weather else None,
            irrigation_change_points=irrigation_change,
            area_change_pct=area_change,
            through_month=through_month,
        )
        return run_scenario(self._read(filters), wanted, ModelRequest(model, seed, device), self._job, save)

    def _read(self, filters: dict[str, Any], before_year: int | None = None) -> RegionalData:
        data = read_regions(self._workspace, today(), before_year, **filters)
        for note in left_out_notes(data):
            self._job.on_note(note)
        return data
