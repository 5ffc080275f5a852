"""Station downloads as daily weather: their codes, their units, their dates and their station."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.formats.hourly import daily_from_readings
from cropyield_desktop.importing.reading.cells import CellParser, Cells
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import Meaning, fold, quantity_of, vocabulary, with_unit
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.records.tables import WEATHER_VARIABLES, Column
from cropyield_desktop.runtime.messages import _, listed

Columns = Mapping[str, tuple[str, Meaning, Cells]]
_NO_VALUE = {"x", "/", "&", "v", "...", "…", "*", "m", "---"}
_TRACE = {"t", "tr", "trace", "微量"}
_TRACE_CODES, _RAIN_CODES = (-9.8, -9998), (-9.1, -9.5, -9.6, -9.7)
# A median past these shows that a column with no stated unit is not metric.
_METRIC_MEDIANS = {
    "temperature": (-50, 42),
    "radiation": (0, 40),
    "pressure": (500, 1100),
    "wind": (0, 12),
    "share": (1.5, 100),
}
_DIRECTION_MEDIAN = 60


def weather_tables(
    sheet: Sheet,
    header: Header,
    rows: pd.DataFrame,
    columns: Columns,
    parser: CellParser,
    answers: Answers,
    notes: list[str],
) -> dict[str, pd.DataFrame]:
    """`rows` has the columns that were read already, and `columns` those of time and weather."""
    variables = [name for name in columns if name in WEATHER_VARIABLES]
    unstated = [columns[name][0] for name in variables if not columns[name][1].states_unit]
    if unstated and not answers.units:
        if header.source.get("asks_units"):
            raise Question(
                _("It does not state its units, and files like it come in three systems."), "units", "metric|us|tenths"
            )
        notes.append(_("No unit is stated for {columns}, so they were read as metric.", columns=listed(unstated)))
    place = _place(header.preamble)
    station = rows["station"] if "station" in rows else pd.Series(_station(sheet, place, answers), rows.index, "str")
    table = rows.filter([ORIGIN, "known_on"]).assign(station=station)
    for name in variables:
        if (values := _values(*columns[name], parser, answers, notes)) is not None:
            table[name] = values
    moments, hour_ending = (
        (rows["date"], False) if header.kind != "weather" else _moments(sheet, columns, parser, answers)
    )
    table = table.assign(date=moments).dropna(subset=["date", "station"])
    if (table["date"] != table["date"].dt.normalize()).any():
        is_power = "radiation_mj_m2" in columns and fold(columns["radiation_mj_m2"][1].unit) == "wm2"
        sums_look_back = any(
            re.search(r"_2m|_10m|^precipitation|^shortwave|^Precp|[一-龥]", text) for text in header.texts
        )
        table = daily_from_readings(table, hour_ending, sums_look_back, is_power, notes)
    tables = {"weather": table}
    if place and "station" not in rows and len(table):
        notes.append(
            _(
                "Its weather is for latitude {latitude:g}, longitude {longitude:g}. Check that this is your place.",
                **place,
            )
        )
        tables["stations"] = table[[ORIGIN, "station"]].head(1).assign(**place)
    return tables


def _values(
    text: str, meaning: Meaning, cells: Cells, parser: CellParser, answers: Answers, notes: list[str]
) -> pd.Series | None:
    name, quantity = meaning.name, quantity_of(meaning.name) or ""
    cells = cells.map(
        lambda cell: (
            "" if cell.lower() in _NO_VALUE else "0" if cell.lower() in _TRACE and quantity == "rainfall" else cell
        )
    )
    faults_before = len(parser.faults)
    values = parser.parse(cells, Column(name, "number"), heading=text)
    if meaning.rank == 0 and text == name:
        # The product's own table holds what was stored, codes and all. Odd values are marked later.
        return values
    if unreadable := parser.faults[faults_before:]:
        del parser.faults[faults_before:]
        notes.append(
            _(
                "In {column}, these are not numbers and were left empty: {values}",
                column=text,
                values=listed(dict.fromkeys(fault.value for fault in unreadable)),
            )
        )
    if quantity == "rainfall":
        values = values.mask(values.isin(_TRACE_CODES), 0.0).mask(values.isin(_RAIN_CODES))
    # Tenths of a degree run below −90 in any cold winter.
    values = values.mask(
        (values <= (-990 if answers.units == "tenths" else -90))
        | values.isin([9999, 9999.9])
        | ((values == 999.9) & (quantity != "pressure"))
    )
    if not meaning.states_unit:
        low, high = _METRIC_MEDIANS.get(quantity, (-np.inf, np.inf))
        if answers.units:
            meaning = with_unit(name, vocabulary()["unit_systems"][answers.units].get(quantity, ""), 1)
        elif quantity == "wind" and values.median() > _DIRECTION_MEDIAN:
            notes.append(_("The column {column} looks like wind directions, so it was not used.", column=text))
            return None
        elif values.median() < low or values.median() > high:
            raise Question(
                _("The column {column} states no unit, and its values are not metric.", column=text),
                "columns",
                f"'{text}={quantity} (UNIT)'",
            )
    scale, shift = meaning.conversion or (1, 0)
    return values if (scale, shift) == (1, 0) else (values * scale + shift).round(4)


def _moments(sheet: Sheet, columns: Columns, parser: CellParser, answers: Answers) -> tuple[pd.Series, bool]:
    """Each row's date and time, and whether the hours are numbered 1 to 24."""
    columns = dict(columns)
    named = re.search(
        r"((?:19|20)\d\d)[-_]?(0[1-9]|1[0-2])(?:[-_]?([0-3]\d))?(?!\d)",
        answers.month or re.sub(r"^[0-9A-Z]{6}[-_]", "", sheet.path.stem),
    )
    if "time" in columns:
        text, meaning, cells = columns.pop("time")
        if all(re.fullmatch(r"\d{0,2}(:\d\d){0,2}", cell) for cell in cells.texts):
            hourly = fold(meaning.unit) == "hour" or bool({"date", "day"} & columns.keys()) or bool(named and named[3])
            columns.setdefault("hour" if hourly else "day", (text, meaning, cells))
        else:
            columns.setdefault("date", (text, meaning, cells))

    def numbers(name: str, low: int, high: int) -> pd.Series:
        text, _meaning, cells = columns[name]
        if name == "hour":
            cells = cells.map(
                lambda cell: (
                    str(int(match[1]) + int(match[2]) / 60) if (match := re.match(r"(\d+):(\d\d)", cell)) else cell
                )
            )
        return parser.parse(cells, Column(name, "number", True, (low, high)), heading=text)

    if "date" in columns:
        moments = parser.parse(
            columns["date"][2], Column("date", "date", True), heading=columns["date"][0], with_time=True
        )
    elif "day_of_year" in columns and "year" in columns:
        new_years = pd.to_datetime(
            pd.DataFrame({"year": numbers("year", 1900, 2200), "month": 1, "day": 1}), errors="coerce"
        )
        moments = new_years + pd.to_timedelta(numbers("day_of_year", 1, 366) - 1, "D")
    else:
        count = len(parser.origins)
        parts = {
            name: numbers(name, *limits)
            for name, limits in (("year", (1900, 2200)), ("month", (1, 12)), ("day", (1, 31)))
            if name in columns
        }
        if len(parts) < 3:
            year, month, day = (
                named.groups()
                if named and (answers.month or "day" not in parts or not _month_inside(sheet))
                else _month_inside(sheet) or (None,) * 3
            )
            if not (year and month and (day or "day" in parts)):
                raise Question(_("Neither its rows nor its name say which month it is for."), "month", "YYYY-MM")
            parts = {
                name: pd.Series(np.full(count, int(value or 1)))
                for name, value in (("year", year), ("month", month), ("day", day))
            } | parts
        moments = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
        if "day" in columns:
            parser.blame_rows(
                moments.isna() & parts["day"].notna(),
                columns["day"][2],
                columns["day"][0],
                _("is not a day of that month"),
            )
    if "hour" not in columns:
        return moments.astype("datetime64[s]"), False
    hours = numbers("hour", 0, 24)
    return (moments.dt.normalize() + pd.to_timedelta(hours, "h").dt.round("min")).astype("datetime64[s]"), bool(
        hours.min() > 0
    )


def _month_inside(sheet: Sheet) -> tuple[str | None, ...] | None:
    """A monthly report's times of extremes show its month. One at midnight may show the next, so most decide."""
    months = sheet.cells.head(40).stack().astype("str").str.extract(r"^(\d{4})[-/](\d\d?)[-/]\d\d? \d").dropna()
    return (*months.value_counts().index[0], None) if len(months) else None


def _place(preamble: str) -> dict[str, float]:
    number = r"(-?\d+(?:\.\d+)?)"
    found = re.search(rf"(?i)latitude[\s,]+{number}[\s,]+longitude[\s,]+{number}", preamble) or re.search(
        rf"latitude,longitude.*\n{number},{number}", preamble
    )
    return {"latitude": float(found[1]), "longitude": float(found[2])} if found else {}


def _station(sheet: Sheet, place: dict[str, float], answers: Answers) -> str:
    # CWA and ARPA Piemonte put the station in the file's name alone.
    in_name = re.match(r"([0-9A-Z]{6})(?:-\d{4}|_item)|(.+)_(?:giornalieri|orari)", sheet.path.stem)
    from_place = "{latitude:.2f}, {longitude:.2f}".format(**place) if place else None
    if station := answers.station or sheet.station or (in_name and (in_name[1] or in_name[2])) or from_place:
        return station
    raise Question(_("It names no station."), "station", "NAME")
