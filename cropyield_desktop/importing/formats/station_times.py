"""When each row of a station's download was measured, from its columns or, where only that has it, the file's name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CellParser
from cropyield_desktop.importing.reading.dates import is_in_utc, split_off_time
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import fold
from cropyield_desktop.records.days import FIRST_YEAR, LAST_YEAR
from cropyield_desktop.records.frames import DATE_TYPE
from cropyield_desktop.records.tables import Column
from cropyield_desktop.runtime.messages import _

_LIMITS = {
    "year": (FIRST_YEAR, LAST_YEAR),
    "month": (1, 12),
    "day": (1, 31),
    "day_of_year": (1, 366),
    "hour": (0, 24),
    "minute": (0, 59),
}
_PARTS_OF_DATE = ("year", "month", "day")
# CWA names its reports 467480-2024-03 or 467480-2024-03-01. The station's code can look like a month.
_STATION_CODE = re.compile(r"^[0-9A-Z]{6}[-_]")
_PERIOD = re.compile(r"(?P<year>(?:19|20)\d\d)[-_]?(?P<month>0[1-9]|1[0-2])(?:[-_]?(?P<day>[0-3]\d))?(?!\d)")
_DAY_OR_HOUR = re.compile(r"\d{0,4}")
_UTC_IN_HEADING = re.compile(r"(?i)(?<![a-z])(?:utc|gmt)(?:\s*[+-]0+(?::00)?)?(?![a-z\d:]|\s*[+-])")
_DATE_WITH_TIME = r"^(\d{4})[-/](\d\d?)[-/]\d\d? \d"
# A monthly report has 31 rows under its header.
_ROWS_OF_MONTHLY_REPORT = 40
_TEXTS_SAMPLED = 50


class Moments(NamedTuple):
    """When a sheet's rows were measured."""

    stamps: pd.Series
    """Each row's date and time."""
    hours_count_from_one: bool = False
    """Whether hours are numbered from 1 to 24, so that each is the hour that ends then."""
    has_clock: bool = False
    """Whether the dates were written with a time, if only midnight."""
    is_utc: bool = False


class _Period(NamedTuple):
    """The month, or the day, that a whole report is for."""

    year: str
    month: str
    day: str | None = None


def moments_of(sheet: Sheet, columns: Mapping[str, SheetColumn], parser: CellParser, answers: Answers) -> Moments:
    """Each row's date and time. `columns` are by meaning, and include whichever of `TIME_PARTS` the sheet has."""
    named_period = _period_in(answers.month or _STATION_CODE.sub("", sheet.path.stem))
    columns = _with_time_resolved(columns, named_period)
    if "date" in columns:
        column = columns["date"]
        dates = parser.parse(
            column.cells, Column("date", "date", required=True), heading=column.heading, with_time=True
        )
    elif "day_of_year" in columns and "year" in columns:
        dates = _dates_from_day_of_year(columns, parser)
    else:
        parts = {name: _numbers(columns[name], name, parser) for name in _PARTS_OF_DATE if name in columns}
        if len(parts) < len(_PARTS_OF_DATE):
            period = _period_of_report(sheet, named_period, answers, has_days="day" in parts)
            parts = _parts_for_every_row(period, len(parser.origins)) | parts
        dates = _dates_from_parts(parts, columns.get("day"), parser)
    is_utc = any(_is_utc(column) for column in columns.values())
    if "hour" not in columns:
        has_clock = "date" in columns and any(
            split_off_time(text)[1] is not None for text in columns["date"].cells.texts[:1]
        )
        return Moments(dates.astype(DATE_TYPE), has_clock=has_clock, is_utc=is_utc)
    hours = _hours(columns["hour"], parser)
    if "minute" in columns:
        hours += _numbers(columns["minute"], "minute", parser) / 60
    stamps = dates.dt.normalize() + pd.to_timedelta(hours, "h").dt.round("min")
    return Moments(stamps.astype(DATE_TYPE), hours_count_from_one=bool(hours.max() == 24), is_utc=is_utc)


def _is_utc(column: SheetColumn) -> bool:
    """By its heading, or by stamps from all through it. British stamps are in UTC only in winter, and are local."""
    texts = column.cells.texts[column.cells.texts != ""]
    spread_out = texts[:: max(1, len(texts) // 12)]
    return bool(_UTC_IN_HEADING.search(column.heading)) or (len(texts) > 0 and all(map(is_in_utc, spread_out)))


def _period_in(text: str) -> _Period | None:
    match = _PERIOD.search(text)
    return _Period(match["year"], match["month"], match["day"]) if match else None


def _with_time_resolved(columns: Mapping[str, SheetColumn], named_period: _Period | None) -> dict[str, SheetColumn]:
    """A column called "time" holds whole dates, days of the month or hours. It is given that meaning if it is free."""
    columns = dict(columns)
    time = columns.pop("time", None)
    if time is None:
        return columns
    day_is_known = bool(columns.keys() & {"date", "day", "day_of_year"} or (named_period and named_period.day))
    dated_count = sum(not _DAY_OR_HOUR.fullmatch(split_off_time(text)[0]) for text in time.cells.texts[:_TEXTS_SAMPLED])
    if "date" in columns and time.cells.where(lambda text: ":" in text).any():
        columns.setdefault("hour", time)
    elif 2 * dated_count > len(time.cells.texts[:_TEXTS_SAMPLED]):
        columns.setdefault("date", time)
    elif day_is_known or fold(time.meaning.unit) == "hour":
        columns.setdefault("hour", time)
    else:
        columns.setdefault("day", time)
    return columns


def _numbers(column: SheetColumn, name: str, parser: CellParser) -> pd.Series:
    declaration = Column(name, "number", required=True, limits=_LIMITS[name])
    return parser.parse(column.cells, declaration, heading=column.heading)


def _hours(column: SheetColumn, parser: CellParser) -> pd.Series:
    """Hours since midnight, so that 13:30, 1:30 PM and 1330 are all 13.5."""
    is_packed = any(re.fullmatch(r"\d{3,4}", text) for text in column.cells.texts)

    def as_number(text: str) -> str:
        if is_packed and text.isdecimal():
            text = f"{int(text) // 100}:{int(text) % 100:02}"
        _date, time_of_day = split_off_time(text)
        return text if time_of_day is None else str(time_of_day / pd.Timedelta(hours=1))

    return _numbers(replace(column, cells=column.cells.map(as_number)), "hour", parser)


def _dates_from_day_of_year(columns: Mapping[str, SheetColumn], parser: CellParser) -> pd.Series:
    years = _numbers(columns["year"], "year", parser)
    days_of_year = _numbers(columns["day_of_year"], "day_of_year", parser)
    new_years_days = pd.to_datetime(pd.DataFrame({"year": years, "month": 1, "day": 1}), errors="coerce")
    return new_years_days + pd.to_timedelta(days_of_year - 1, "D")


def _dates_from_parts(parts: dict[str, pd.Series], day_column: SheetColumn | None, parser: CellParser) -> pd.Series:
    dates = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    if day_column:
        no_such_day = dates.isna() & parts["day"].notna()
        parser.blame_rows(no_such_day, day_column.cells, day_column.heading, _("is not a day of that month"))
    return dates


def _period_of_report(sheet: Sheet, named_period: _Period | None, answers: Answers, has_days: bool) -> _Period:
    """What the columns leave out of the date. Asks if nothing tells."""
    # People rename files, so a monthly report's own cells outrank its name, though not the user's answer.
    if named_period and (answers.month or not has_days):
        period: _Period | None = named_period
    else:
        period = _month_in_cells(sheet) or named_period
    if period is None or not (has_days or period.day):
        example = "2025-03" if has_days else "2025-03-31"
        raise Question(_("Neither its rows nor its name say which month it is for."), "month", examples=[example])
    return period


def _month_in_cells(sheet: Sheet) -> _Period | None:
    """A monthly report's times of extremes show its month. One at midnight may show the next, so most decide."""
    texts = sheet.cells.head(_ROWS_OF_MONTHLY_REPORT).stack().astype("str")
    months = texts.str.extract(_DATE_WITH_TIME).dropna()
    if months.empty:
        return None
    year, month = months.value_counts().index[0]
    return _Period(year, month)


def _parts_for_every_row(period: _Period, row_count: int) -> dict[str, pd.Series]:
    return {name: pd.Series(np.full(row_count, int(part))) for name, part in period._asdict().items() if part}
