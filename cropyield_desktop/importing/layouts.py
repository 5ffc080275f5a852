"""The two weather layouts that are no table of days, each turned into one."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cropyield_desktop.importing.problems import Answers, Question
from cropyield_desktop.importing.sheets import Sheet
from cropyield_desktop.importing.vocabulary import fold, meaning_of
from cropyield_desktop.messages import Refusal, _
from cropyield_desktop.store.tables import WEATHER_VARIABLES

_DSSAT_UNITS = {"SRAD": "MJ/m²", "TMAX": "°C", "TMIN": "°C", "RAIN": "mm", "RHUM": "%", "WIND": "km/day"}
_DSSAT_CROSSOVER_YEAR = 35


def dssat_sheet(path: Path, text: str) -> Sheet:
    """DSSAT's .WTH: fixed width, each value ending under the end of its name."""
    station, place, names, rows = None, "", list[re.Match[str]](), dict[int, list[str]]()
    headings: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("@"):
            names = list(re.finditer(r"[^@\s]+", line))
        elif line.strip(" \x1a") and line[0] not in "*$!" and names:
            edges = [0, *(name.end() for name in names[:-1]), len(line)]
            # A letter that flags a value takes the first place of the next field.
            line = line if names[0][0] == "INSI" else re.sub(r"[A-Za-z]", " ", line.partition("!")[0])
            fields = {
                name[0].upper(): line[start:end].strip()
                for name, start, end in zip(names, edges, edges[1:], strict=False)
            }
            if "INSI" in fields:
                station, place = fields["INSI"], f"latitude {fields.get('LAT')} longitude {fields.get('LONG')}"
            elif day := re.fullmatch(r"(\d\d|\d{4})(\d{3})", fields.get("DATE", "").zfill(5)):
                headings = headings or [name for name in fields if name != "DATE"]
                year = int(day[1]) + (0 if len(day[1]) == 4 else 2000 if int(day[1]) <= _DSSAT_CROSSOVER_YEAR else 1900)
                rows[number] = [str(year), day[2], *(fields.get(name, "") for name in headings)]
            else:
                raise Refusal(_("Line {line} does not begin with a DSSAT date.", line=number))
    header = [
        "year",
        "doy",
        *(f"{name} ({_DSSAT_UNITS[name]})" if name in _DSSAT_UNITS else f"DSSAT {name}" for name in headings),
    ]
    rows = {0: [place, *[""] * (len(header) - 1)], 1: header, **rows}
    return Sheet(path, pd.DataFrame.from_dict(rows, orient="index", dtype=object), delimiter=",", station=station)


def unfolded_grid(sheet: Sheet, answers: Answers) -> Sheet:
    """CWA's single-item report has days down and months across, a block for each year. Other sheets pass unchanged."""
    cells = sheet.cells
    if cells.shape[1] < 13 or len(cells) > 5000:
        return sheet
    months = cells.iloc[:, 1:13].map(lambda text: fold(text).removesuffix("月").lstrip("0"))
    tops = cells.index[(months == [str(month) for month in range(1, 13)]).all(axis="columns")]
    if tops.empty:
        return sheet
    titles = [" ".join(cells.loc[max(1, top - 3) : top, 0]) for top in tops]
    words = [answers.columns.get("value", ""), *re.split(r"[-_\s,:：]", f"{sheet.path.stem} {titles[0]}")]
    item = next((word for word in words if (meaning := meaning_of(word)) and meaning.name in WEATHER_VARIABLES), None)
    if re.search(r"-(month|hour)\b", sheet.path.stem):
        raise Refusal(_("It is not a daily report. Download the one whose name ends in -day."))
    if item is None:
        raise Question(
            _("Neither its rows nor its name say which variable it holds."), "columns", "'value=rainfall (mm)'"
        )
    rows = [(0, "date", item)]
    for top, end, title in zip(tops, [*tops[1:], len(cells) + 1], titles, strict=True):
        year = re.search(r"(?<![\dA-Z])((?:19|20)\d\d)(?![\dA-Z])", f"{title} {answers.month or ''} {sheet.path.stem}")
        if year is None:
            raise Question(_("Neither its rows nor its name say which year it is for."), "month", "YYYY")
        for number, day, *values in cells.loc[top + 1 : end - 1].iloc[:, :13].itertuples():
            for month, value in enumerate(values if re.fullmatch(r"\d\d?", day.strip()) else (), 1):
                if 1 <= int(day) <= pd.Period(f"{year[1]}-{month}").days_in_month:
                    rows.append((number, f"{year[1]}-{month:02}-{int(day):02}", value))
    return replace(
        sheet,
        cells=pd.DataFrame(rows, dtype=object)
        .set_index(0)
        .rename_axis(None)
        .set_axis([0, 1], axis="columns")
        .rename(index=int),
    )
