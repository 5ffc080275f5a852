"""The state of the weather records: what is missing or suspect, and accepting a value after all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.app.basis import Basis
from cropyield_desktop.app.forecaster import Forecast
from cropyield_desktop.app.writing import write
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.days import dates_of
from cropyield_desktop.records.edits import Edits
from cropyield_desktop.records.frames import Records
from cropyield_desktop.records.known import known_on
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import _
from cropyield_desktop.store.workspace import Workspace
from cropyield_desktop.weather.daily import daily_weather
from cropyield_desktop.weather.gaps import WeatherSource
from cropyield_desktop.weather.health import fetching_advice, gap_table, suspect_table

DAILY_SERIES_COLUMNS: Columns = {
    "date": "Every day of the record",
    "value": "The value that forecasts use",
    "source": "`observed`, `nearby` (days or stations), `forecast` or `normal`",
}
_SOURCE_NAMES = {
    WeatherSource.OBSERVED: "observed",
    WeatherSource.INTERPOLATED: "nearby",
    WeatherSource.NEARBY: "nearby",
    WeatherSource.FORECAST: "forecast",
    WeatherSource.NORMAL: "normal",
}


@dataclass(frozen=True, eq=False)
class StationHealth:
    """What is wrong with one station's weather, the latest first."""

    gaps: pd.DataFrame
    """Its rows of the `gap_table` of one variable."""
    suspects: pd.DataFrame
    """Its rows of the `suspect_table`."""


def weather_problems(workspace: Workspace, as_of: pd.Timestamp, job: Job, *, gaps: bool) -> pd.DataFrame:
    """The `suspect_table`, or the `gap_table`, of all stations. What to fetch next goes to the job's notes."""
    records = workspace.records()
    known = known_on(records, as_of)
    for sentence in fetching_advice(known):
        job.on_note(sentence)
    return Basis(records.revision, as_of).stamp(gap_table(known) if gaps else suspect_table(known))


def stations_and_variables(forecast: Forecast) -> tuple[list[str], list[str]]:
    """The named stations, and the variables that any of them measures."""
    weather = daily_weather(forecast.known)
    return [station for station in weather.stations if station], list(weather.variables)


def daily_series(forecast: Forecast, station: str, variable: str) -> pd.DataFrame:
    """`DAILY_SERIES_COLUMNS` of one variable at one station."""
    weather = daily_weather(forecast.known)
    place = (weather.stations.get_loc(station), slice(None), weather.variables.index(variable))
    values = weather.values[place]
    dates = dates_of(weather.first_day + np.arange(len(values)))
    return pd.DataFrame(
        {"date": dates, "value": values, "source": pd.Series(weather.sources[place]).map(_SOURCE_NAMES)}
    )


def station_health(forecast: Forecast, station: str, variable: str) -> StationHealth:
    """The station's gaps in that variable, and all its suspect values."""
    gaps = gap_table(forecast.known, variable)
    suspects = suspect_table(forecast.known)
    return StationHealth(gaps[gaps["station"] == station][::-1], suspects[suspects["station"] == station][::-1])


def what_to_fetch(forecast: Forecast) -> list[str]:
    """A sentence for each station whose missing days touch a cycle."""
    return fetching_advice(forecast.known)


def accept_weather(workspace: Workspace, suspects: pd.DataFrame) -> None:
    """Let forecasts use these suspect values, given by `station`, `date`, `variable` and `value`."""
    key = list(TABLES["accepted_weather"].key)
    accepted = suspects[key].assign(accepted_value=suspects["value"])

    def edits_for(records: Records) -> Edits:
        # A day's value may have been accepted before, and then replaced by a later import.
        earlier = records.accepted_weather[key].reset_index(names="id")
        rows = accepted.merge(earlier, how="left", on=key)
        again = rows.dropna(subset="id").astype({"id": int}).set_index("id")
        first_time = rows[rows["id"].isna()].drop(columns="id")
        return Edits({"accepted_weather": first_time}, {"accepted_weather": again}, source="product")

    write(workspace, _("Accept weather values"), edits_for)
