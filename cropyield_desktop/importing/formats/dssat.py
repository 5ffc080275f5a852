"""The crop model DSSAT's fixed-width weather files, turned into a table of days."""

import re
from itertools import pairwise
from pathlib import Path

import pandas as pd

from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.runtime.messages import Refusal, _

DSSAT_SUFFIX = ".wth"
# The files state none. WIND is the wind's run, not its speed.
_UNITS = {"SRAD": "MJ/m²", "TMAX": "°C", "TMIN": "°C", "RAIN": "mm", "RHUM": "%", "WIND": "km/day"}
# DSSAT's own crossover year: two-digit years up to it are in this century.
_CROSSOVER_YEAR = 35
# YYDDD or YYYYDDD.
_DATE = re.compile(r"(?P<year>\d\d|\d{4})(?P<day_of_year>\d{3})")
_SHORT_DATE_DIGITS = 5
_TITLE_AND_COMMENT_MARKS = "*$!"


def dssat_sheet(path: Path, text: str) -> Sheet:
    """A sheet with the station's place in its first row, a header in its second, and a row for each day."""
    station = None
    place = ""
    variables: list[str] = []
    days: dict[int, list[str]] = {}
    for number, fields in _fields_by_line(text).items():
        if "INSI" in fields:
            station = fields["INSI"]
            place = f"latitude {fields.get('LAT')} longitude {fields.get('LONG')}"
            continue
        date = _DATE.fullmatch(fields.get("DATE", "").zfill(_SHORT_DATE_DIGITS))
        if date is None:
            raise Refusal(_("Line {line} does not begin with a DSSAT date.", line=number))
        if not variables:
            variables = [name for name in fields if name != "DATE"]
        values = [fields.get(name, "") for name in variables]
        days[number] = [_full_year(date["year"]), date["day_of_year"], *values]

    header = ["year", "doy", *map(_heading, variables)]
    preamble = [place] + [""] * (len(header) - 1)
    cells = pd.DataFrame.from_dict({0: preamble, 1: header, **days}, orient="index", dtype=object)
    return Sheet(path, cells, delimiter=",", station=station)


def _fields_by_line(text: str) -> dict[int, dict[str, str]]:
    """By line number, the values of each line of data, under the names of the `@` line above it."""
    names: list[re.Match[str]] = []
    lines = {}
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("@"):
            names = list(re.finditer(r"[^@\s]+", line))
        elif names and line.strip(" \x1a") and line[0] not in _TITLE_AND_COMMENT_MARKS:
            lines[number] = _fields(line, names)
    return lines


def _fields(line: str, names: list[re.Match[str]]) -> dict[str, str]:
    """Each value ends under the end of its name. A field may be blank, so the line cannot be split at spaces."""
    edges = [0, *(name.end() for name in names[:-1]), len(line)]
    describes_station = names[0].group() == "INSI"
    if not describes_station:
        values, _mark, _comment = line.partition("!")
        # A letter that flags a value takes the first place of the next field.
        line = re.sub(r"[A-Za-z]", " ", values)
    spans = pairwise(edges)
    return {name.group().upper(): line[start:end].strip() for name, (start, end) in zip(names, spans, strict=True)}


def _full_year(digits: str) -> str:
    year = int(digits)
    if len(digits) == 2:
        year += 2000 if year <= _CROSSOVER_YEAR else 1900
    return str(year)


def _heading(variable: str) -> str:
    # The prefix keeps any other variable from being taken for a column of the same name.
    return f"{variable} ({_UNITS[variable]})" if variable in _UNITS else f"DSSAT {variable}"
