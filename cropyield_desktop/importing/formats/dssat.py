"""DSSAT's fixed-width weather files, turned into a table of days."""

import re
from pathlib import Path

import pandas as pd

from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.runtime.messages import Refusal, _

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
