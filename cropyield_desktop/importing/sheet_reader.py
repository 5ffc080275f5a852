"""What one sheet holds: its header, and its rows as typed columns under the product's names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.formats.station_tables import weather_tables
from cropyield_desktop.importing.reading.body import Body, SheetColumn, body_of
from cropyield_desktop.importing.reading.cells import CellParser, Cells
from cropyield_desktop.importing.reading.dates import ROC_OFFSET_YEARS
from cropyield_desktop.importing.reading.header import Header, find_header
from cropyield_desktop.importing.reading.header_questions import (
    check_header,
    missing_column_question,
    missing_marks_question,
)
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reading.meanings import AS_ATTRIBUTE, DATE_OF, NO_CONVERSION, TIME_PARTS
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import operation_named, synonym
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault
from cropyield_desktop.records.tables import TABLES, WEATHER_VARIABLES, Column
from cropyield_desktop.runtime.messages import Refusal, _, listed, ngettext

Layouts: TypeAlias = Mapping[str, dict[str, Any]]
"""The answers that a workspace remembers, by `Header.layout`."""
# These hold for every file with the same headings. A station, a plot or a month holds for one file only.
_ANSWERS_ABOUT_LAYOUT = ("kind", "columns", "date_order", "decimal", "units")
# Ledgers and diaries borrow these columns. Which of their cells may be empty is decided when they are made into cycles.
_BORROWED_COLUMNS = {
    column.name: replace(column, required=False) for name in ("operations", "cycles") for column in TABLES[name].columns
}
# Republic of China years, the 年 that often follows a year, and crop years such as 2018-19.
_YEAR = re.compile(r"(?:民國)?(?P<year>1[0-5]\d|\d{4}|\d\d(?=年))(?:[-/](?:\d\d){1,2})?年?度?")
_START_OF_NUMBER = re.compile(r"[+-]?[\d.,]")
# A gram per hectare.
_YIELD_DECIMALS = 3


@dataclass(eq=False)
class SheetReading:
    """What was made of one sheet, as far as it could be read."""

    sheet: Sheet
    number: int
    """Its place among the sheets of the import, which is part of each row's `ORIGIN`."""
    answers: Answers
    """Those that it was read with, given or remembered."""
    header: Header | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """By table, with `ORIGIN` and some of its columns. Under `LEDGER` or `DIARY`, rows yet to be made into cycles."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: Refusal | None = None
    """A question, or why the sheet cannot be read at all."""


def read_sheet(sheet: Sheet, number: int, answers: Answers, layouts: Layouts, this_year: int) -> SheetReading:
    """The sheet's reading. Whatever stops it becomes its `problem`, so that the other sheets can still be read."""
    reading = SheetReading(sheet, number, answers)
    try:
        reading.header = find_header(sheet, answers)
        if remembered := layouts.get(reading.header.layout):
            reading.answers = _with_remembered(answers, remembered)
            reading.header = find_header(sheet, reading.answers)
            reading.notes.append(_("Read with the answers that were given for an earlier file with these headers."))
        check_header(reading.header)
        _read_rows(reading, reading.header, this_year)
    except Refusal as problem:
        reading.problem = problem
    return reading


def answers_about_layout(answers: Answers) -> dict[str, Any]:
    """Those of the given answers that a workspace remembers for files with the same headings."""
    return {name: getattr(answers, name) for name in _ANSWERS_ABOUT_LAYOUT if getattr(answers, name)}


def _with_remembered(answers: Answers, remembered: dict[str, Any]) -> Answers:
    """An answer that is given now outranks a remembered one."""
    combined = remembered | answers_about_layout(answers)
    combined["columns"] = remembered.get("columns", {}) | answers.columns
    return replace(answers, **combined)


def _read_rows(reading: SheetReading, header: Header, this_year: int) -> None:
    """Fill in the reading's tables, faults and notes."""
    kind = header.kind or ""
    body = body_of(reading.sheet, header)
    reading.notes += _notes_on_remarks(body)
    columns = [
        SheetColumn(place + 1, header.headings[place], meaning, body.cells[place])
        for place, meaning in enumerate(header.meanings)
        if meaning
    ]
    origins = reading.number * ROWS_PER_SHEET + body.row_numbers
    parser = CellParser(origins, reading.sheet.delimiter, reading.answers, this_year)
    parser.survey(
        numbers=[column.cells for column in columns if _declaration(kind, column).type == "number"],
        dates=[column.cells for column in columns if _declaration(kind, column).type == "date"],
    )
    rows = _typed_rows(kind, [column for column in columns if not _is_daily_weather(kind, column)], parser)
    _blame_stray_cells(parser, header, body)

    tables = {}
    weather_columns = {column.meaning.name: column for column in columns if _is_daily_weather(kind, column)}
    if weather_columns:
        tables = weather_tables(
            reading.sheet, header, rows, weather_columns, parser=parser, answers=reading.answers, notes=reading.notes
        )
    if kind in (LEDGER, DIARY):
        tables[kind] = _with_answered_names(rows, reading.answers)
    elif kind != "weather":
        tables[kind] = _as_own_table(rows, kind, header)
    reading.tables = tables
    reading.faults = parser.faults
    reading.notes += _notes_on_columns(header)


def _is_daily_weather(kind: str, column: SheetColumn) -> bool:
    """Whether the column is left to `weather_tables`, which knows stations' codes and their ways of giving a date."""
    name = column.meaning.name
    if name in WEATHER_VARIABLES:
        return kind != "monthly_weather"
    return kind == "weather" and name in TIME_PARTS


def _declaration(kind: str, column: SheetColumn) -> Column:
    """The type and limits that the column's cells must have."""
    name = column.meaning.name
    if column.meaning == AS_ATTRIBUTE:
        return Column(column.heading, "number")
    if kind in TABLES and name in TABLES[kind].names:
        return TABLES[kind][name]
    if name.startswith(DATE_OF) or name == "time":
        return Column(name, "date")
    return _BORROWED_COLUMNS.get(name) or Column(name, "number")


def _typed_rows(kind: str, columns: list[SheetColumn], parser: CellParser) -> pd.DataFrame:
    """`ORIGIN` and each column, in stored units. A name that is taken already gets `#` and a position after it."""
    rows = pd.DataFrame({ORIGIN: parser.origins})
    for column in columns:
        if column.meaning == AS_ATTRIBUTE:
            rows[column.heading] = _attribute_values(kind, column, parser)
            continue
        name = column.meaning.name
        cells = _in_own_words(column.cells, name)
        conversion = column.meaning.conversion or NO_CONVERSION
        if name in rows:
            name = f"{name}#{column.position}"
        rows[name] = parser.parse(cells, _declaration(kind, column), conversion, heading=column.heading)
    return rows


def _attribute_values(kind: str, column: SheetColumn, parser: CellParser) -> pd.Series:
    # In monthly weather, one mistyped cell is a fault. It must not turn its whole column into labels.
    if kind == "monthly_weather" and any(_START_OF_NUMBER.match(text) for text in column.cells.texts):
        return parser.parse(column.cells, _declaration(kind, column))
    return parser.parse_attribute(column.cells, column.heading)


def _in_own_words(cells: Cells, name: str) -> Cells:
    """The cells as the product would write them. What it does not know stays as typed."""
    if name == "operation":
        return cells.map(lambda text: operation_named(text) or text)
    if name == "outcome":
        return cells.map(lambda text: synonym("outcomes", text) or text)
    if name == "year":
        return cells.map(_four_digit_year)
    if name.endswith("_pct"):
        return cells.map(lambda text: text.removesuffix("%").strip())
    return cells


def _four_digit_year(text: str) -> str:
    match = _YEAR.fullmatch(text)
    if match is None:
        return text
    year = int(match["year"])
    if len(match["year"]) < 4:
        year += ROC_OFFSET_YEARS
    return str(year)


def _blame_stray_cells(parser: CellParser, header: Header, body: Body) -> None:
    """A value past the last heading usually means that a comma inside a number has shifted the row."""
    headed = [place for place, heading in enumerate(header.headings) if heading]
    if not headed:
        return
    for place in range(headed[-1] + 1, len(body.cells)):
        if header.meanings[place] is None:
            cells = body.cells[place]
            reason = _("lies beyond the last column that has a header")
            parser.blame_texts(cells.texts != "", cells, str(place + 1), reason)


def _with_answered_names(rows: pd.DataFrame, answers: Answers) -> pd.DataFrame:
    """A ledger or diary with the user's plot, crop and station where it has no such column. Asks for the first two."""
    if "plot" not in rows and not answers.plot:
        raise Question(_("It names no plot."), "plot", examples=["North"])
    if "crop" not in rows and not answers.crop:
        raise Question(_("It names no crop."), "crop", examples=["cabbage"])
    answered = {"plot": answers.plot, "crop": answers.crop, "station": answers.station}
    return rows.assign(**{name: value for name, value in answered.items() if value and name not in rows})


def _as_own_table(rows: pd.DataFrame, table: str, header: Header) -> pd.DataFrame:
    """The rows, once they are known to have the table's marks. Regional weights become yields."""
    if missing := [name for name in TABLES[table].marks if name not in rows]:
        raise missing_marks_question(header, missing)
    if table != "yields" or "quantity_kg" not in rows:
        return rows
    if "yield_kg_ha" not in rows:
        if "area_ha" not in rows:
            raise missing_column_question(_("It has weights but no area, so it gives no yields."), header, "area (ha)")
        yield_kg_ha = rows["quantity_kg"] / rows["area_ha"].replace(0, np.nan)
        rows = rows.assign(yield_kg_ha=yield_kg_ha.round(_YIELD_DECIMALS))
    return rows.drop(columns="quantity_kg")


def _notes_on_remarks(body: Body) -> list[str]:
    numbers = body.remark_row_numbers
    if len(numbers) == 0:
        return []
    note = ngettext(
        "Passed over as a remark: row {rows}.",
        "Passed over as remarks: rows {rows}.",
        len(numbers),
        rows=listed(numbers),
    )
    return [note]


def _notes_on_columns(header: Header) -> list[str]:
    columns = list(zip(header.headings, header.meanings, strict=True))
    attributes = [heading for heading, meaning in columns if meaning == AS_ATTRIBUTE]
    unused = [heading for heading, meaning in columns if heading and meaning is None]
    notes = []
    if attributes:
        notes.append(_("Kept as attributes: {columns}", columns=listed(attributes)))
    if unused:
        notes.append(_("Not used: {columns}", columns=listed(unused)))
    return notes
