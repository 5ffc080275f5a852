"""A station's download as daily weather, and the station that it is from."""

import re
from collections.abc import Mapping

import pandas as pd

from cropyield_desktop.importing.answers import UNIT_SYSTEMS, Answers, Question
from cropyield_desktop.importing.formats.hourly import Conventions, daily_from_readings
from cropyield_desktop.importing.formats.station_times import Moments, moments_of
from cropyield_desktop.importing.formats.station_values import weather_values
from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CellParser
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import fold
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import _, listed

_DEGREES = r"(-?\d+(?:\.\d+)?)"
_PLACE_IN_PREAMBLE = (
    # NASA POWER and DSSAT.
    re.compile(rf"(?i)latitude[\s,]+{_DEGREES}[\s,]+longitude[\s,]+{_DEGREES}"),
    # Open-Meteo.
    re.compile(rf"latitude,longitude.*\n{_DEGREES},{_DEGREES}"),
)
_STATION_IN_FILE_NAME = (
    # CWA: 467480-2024-03, or A2K630_item_day from its agricultural network.
    re.compile(r"([0-9A-Z]{6})(?:-\d{4}|_item)"),
    # ARPA Piemonte.
    re.compile(r"(.+)_(?:giornalieri|orari)"),
)
# Headings of Open-Meteo and of CWA, in English or Chinese. Both give the rain and radiation of the hour before.
_HEADING_WHERE_SUMS_LOOK_BACK = re.compile(r"_2m|_10m|^precipitation|^shortwave|^Precp|[一-龥]")


def weather_tables(
    sheet: Sheet,
    header: Header,
    rows: pd.DataFrame,
    columns: Mapping[str, SheetColumn],
    *,
    parser: CellParser,
    answers: Answers,
    notes: list[str],
) -> dict[str, pd.DataFrame]:
    """The sheet's `weather`, and `stations` if it gives a place, each with `ORIGIN` and columns of that table.

    `rows` has the columns that were read already, and `columns` those of time and weather, by meaning.
    """
    variables = {name: column for name, column in columns.items() if name in WEATHER_VARIABLES}
    if not answers.units:
        notes += _assume_metric(list(variables.values()), header)
    place = _place(header.preamble)
    weather = rows.filter([ORIGIN, "known_on"])
    if "station" in rows:
        weather["station"] = rows["station"]
    else:
        weather["station"] = pd.Series(_station(sheet, place, answers), rows.index, dtype="str")
    for name, column in variables.items():
        values = weather_values(column, parser, answers.units, notes)
        if values is not None:
            weather[name] = values

    # A diary's dates were read with its other columns.
    moments = moments_of(sheet, columns, parser, answers) if header.kind == "weather" else Moments(rows["date"])
    weather = weather.assign(date=moments.stamps).dropna(subset=["date", "station"])
    has_times_of_day = (weather["date"] != weather["date"].dt.normalize()).any()
    if has_times_of_day:
        weather = daily_from_readings(weather, _conventions(header, variables, moments), notes)

    tables = {"weather": weather}
    if place and "station" not in rows and len(weather):
        # People download a site's default place by mistake.
        note = _(
            "Its weather is for latitude {latitude:g}, longitude {longitude:g}. Check that this is your place.", **place
        )
        notes.append(note)
        tables["stations"] = weather[[ORIGIN, "station"]].head(1).assign(**place)
    return tables


def _assume_metric(variables: list[SheetColumn], header: Header) -> list[str]:
    """A note if any column states no unit, and so is read as metric. Asks if the source puts that in doubt."""
    unstated = [column.heading for column in variables if not column.meaning.states_unit]
    if not unstated:
        return []
    if header.source.asks_units:
        text = _("It does not state its units, and files like it come in three systems.")
        raise Question(text, "units", choices=UNIT_SYSTEMS)
    return [_("No unit is stated for {columns}, so metric units were assumed.", columns=listed(unstated))]


def _conventions(header: Header, variables: Mapping[str, SheetColumn], moments: Moments) -> Conventions:
    radiation = variables.get("radiation_mj_m2")
    return Conventions(
        all_look_back=moments.hours_count_from_one,
        sums_look_back=any(_HEADING_WHERE_SUMS_LOOK_BACK.search(heading) for heading in header.headings),
        radiation_is_power=radiation is not None and fold(radiation.meaning.unit) == fold("W/m²"),
    )


def _place(preamble: str) -> dict[str, float]:
    """The latitude and longitude that the lines above the header give, or nothing."""
    for pattern in _PLACE_IN_PREAMBLE:
        if found := pattern.search(preamble):
            return {"latitude": float(found[1]), "longitude": float(found[2])}
    return {}


def _station(sheet: Sheet, place: dict[str, float], answers: Answers) -> str:
    """The name of the station of a sheet that has no column for it. Asks if nothing tells."""
    if station := answers.station or sheet.station:
        return station
    for pattern in _STATION_IN_FILE_NAME:
        if found := pattern.match(sheet.path.stem):
            return found[1]
    if place:
        return "{latitude:.2f}, {longitude:.2f}".format(**place)
    raise Question(_("It names no station."), "station", examples=["Yunlin"])
