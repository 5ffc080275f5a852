"""The single-item report of Taiwan's Central Weather Administration (CWA), turned into a table of days.

It holds one variable, with days down and months across, in a block for each year.
"""

import re
from dataclasses import replace

import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.meanings import meaning_of
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import fold
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import Refusal, _

_MONTHS = [str(month) for month in range(1, 13)]
# The day, and then the months.
_GRID_WIDTH = 1 + len(_MONTHS)
# A year takes some 35 rows, so this is over a century. Longer sheets are not searched, which would be slow.
_MAX_GRID_ROWS = 5000
# How far above a block its title may stand. A judgement.
_TITLE_ROWS = 3
# Not the digits inside a station's code.
_YEAR = re.compile(r"(?<![\dA-Z])(?:19|20)\d\d(?![\dA-Z])")
# In `Answers.columns`, this names all the months' columns at once.
_ALL_VALUES = "value"


def unfolded_grid(sheet: Sheet, answers: Answers) -> Sheet:
    """A grid as two columns, of dates and values, whose rows keep the grid's numbers. Other sheets pass unchanged."""
    cells = sheet.cells
    tops = _rows_of_months(cells)
    if not tops:
        return sheet
    if re.search(r"-(month|hour)\b", sheet.path.stem):
        raise Refusal(_("It is not a daily report. Download the one whose name ends in -day."))
    titles = [" ".join(cells.loc[max(1, top - _TITLE_ROWS) : top, 0]) for top in tops]
    ends = [*tops[1:], len(cells) + 1]

    rows = [(0, "date", _variable(sheet, titles[0], answers))]
    for top, end, title in zip(tops, ends, titles, strict=True):
        rows += _days_in_block(cells.loc[top + 1 : end - 1], _year(sheet, title, answers))
    row_numbers = [number for number, _date, _value in rows]
    dates_and_values = [(date, value) for _number, date, value in rows]
    return replace(sheet, cells=pd.DataFrame(dates_and_values, index=row_numbers, dtype=object))


def _rows_of_months(cells: pd.DataFrame) -> list[int]:
    """The numbers of the rows that count from 1 to 12 after their first cell. Each heads a block."""
    if cells.shape[1] < _GRID_WIDTH or len(cells) > _MAX_GRID_ROWS:
        return []
    numbers = cells.iloc[:, 1:_GRID_WIDTH].map(lambda text: fold(text).removesuffix("月").lstrip("0"))
    return list(cells.index[(numbers == _MONTHS).all(axis="columns")])


def _variable(sheet: Sheet, title: str, answers: Answers) -> str:
    """The heading for the values: the user's answer, else a word of the file's name or of the title."""
    words = re.split(r"[-_\s,:：]", f"{sheet.path.stem} {title}")
    for word in (answers.columns.get(_ALL_VALUES, ""), *words):
        meaning = meaning_of(word)
        if meaning and meaning.name in WEATHER_VARIABLES:
            return word
    text = _("Neither its rows nor its name say which variable it holds.")
    raise Question(text, "columns", examples=[{_ALL_VALUES: "rainfall (mm)"}])


def _year(sheet: Sheet, title: str, answers: Answers) -> str:
    """From the block's title, else the user's answer, else the file's name."""
    year = _YEAR.search(f"{title} {answers.month or ''} {sheet.path.stem}")
    if year is None:
        raise Question(_("Neither its rows nor its name say which year it is for."), "month", examples=["2025"])
    return year[0]


def _days_in_block(block: pd.DataFrame, year: str) -> list[tuple[int, str, str]]:
    """The row number, date and value of each cell whose day exists. A last row of totals has no day."""
    days = []
    for number, day_text, *values in block.iloc[:, :_GRID_WIDTH].itertuples():
        if not re.fullmatch(r"\d\d?", day_text.strip()):
            continue
        day = int(day_text)
        for month, value in enumerate(values, 1):
            if 1 <= day <= pd.Period(f"{year}-{month}").days_in_month:
                days.append((number, f"{year}-{month:02}-{day:02}", value))
    return days
