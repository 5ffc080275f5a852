"""Reading files without storing them, which is many times quicker than an import."""

import pandas as pd

from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.files import no_reader, read_paths
from cropyield_desktop.importing.reading.office import Office
from cropyield_desktop.records.faults import ORIGIN
from cropyield_desktop.runtime.jobs import UNWATCHED


def readings_of(path, **answers):
    office = Office(this_year=2025)
    return read_paths(
        [path], lambda _file, _tab: Answers(**answers), UNWATCHED, office=office, reader=no_reader
    ).readings


def reading_of(folder, text, name="sheet.csv", **answers):
    (folder / name).write_text(text, "utf-8")
    (reading,) = readings_of(folder / name, **answers)
    return reading


def rows_of(reading, table=None):
    """Each row's filled cells, with dates as text."""
    assert reading.problem is None, reading.problem
    assert reading.faults == []
    rows = reading.tables[table or reading.header.kind].drop(columns=ORIGIN)
    return [
        {
            name: f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else value
            for name, value in row.dropna().items()
        }
        for _index, row in rows.iterrows()
    ]


def day_of(reading, date="2024-05-14"):
    (day,) = [row for row in rows_of(reading, "weather") if row["date"] == date]
    return {name: value for name, value in day.items() if name not in ("station", "date")}


def hourly(line, hours=73):
    """A line for each hour from midnight on 13 May 2024."""
    return "\n".join(line(time) for time in pd.date_range("2024-05-13", periods=hours, freq="h"))
