"""The crop model DSSAT's fixed-width weather files, turned into a table of days."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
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
    """Each value ends under the end of its name, or near it. A field may be blank, and two may touch."""
    if names[0].group() != "INSI":
        values, _mark, _comment = line.partition("!")
        # A letter that flags a value takes the first place of the next field.
        line = re.sub(r"[A-Za-z]", " ", values)
    ends = [name.end() for name in names]
    words = list(re.finditer(r"\S+", line))
    if len(words) == len(names):
        return {name.group().upper(): word.group() for name, word in zip(names, words, strict=True)}

    fields = [""] * len(names)
    for word in words:
        cuts = [end for end in ends if word.start() < end < word.end()] if word.end() in ends else []
        for start, end in pairwise([word.start(), *cuts, word.end()]):
            nearest = np.abs(np.subtract(ends, end)).argmin()
            # Two values in one field are no number, and so are not read as one.
            fields[nearest] = f"{fields[nearest]} | {line[start:end]}".removeprefix(" | ")
    return {name.group().upper(): value for name, value in zip(names, fields, strict=True)}


def _full_year(digits: str) -> str:
    year = int(digits)
    if len(digits) == 2:
        year += 2000 if year <= _CROSSOVER_YEAR else 1900
    return str(year)


def _heading(variable: str) -> str:
    # The prefix keeps any other variable from being taken for a column of the same name.
    return f"{variable} ({_UNITS[variable]})" if variable in _UNITS else f"DSSAT {variable}"
