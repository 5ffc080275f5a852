"""What one sheet holds: its header, and its rows as the product's tables."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.formats.station_tables import StationSheet
from cropyield_desktop.importing.reading.body import Body, SheetColumn, body_of
from cropyield_desktop.importing.reading.cells import CellParser
from cropyield_desktop.importing.reading.counted_units import UnitWeights
from cropyield_desktop.importing.reading.dates import shortest_telling_run_days, split_off_time
from cropyield_desktop.importing.reading.header import Header, find_header
from cropyield_desktop.importing.reading.header_questions import (
    check_header,
    missing_column_question,
    missing_marks_question,
)
from cropyield_desktop.importing.reading.kinds import DIARY, LEDGER
from cropyield_desktop.importing.reading.logs import is_log_of_cuts, operation_named_by
from cropyield_desktop.importing.reading.meanings import AS_ATTRIBUTE, TIME_PARTS
from cropyield_desktop.importing.reading.office import Layouts, Office
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.sources import found
from cropyield_desktop.importing.reading.units import counted_unit
from cropyield_desktop.importing.record_rows import RecordRows
from cropyield_desktop.records.faults import ROWS_PER_SHEET, Fault
from cropyield_desktop.records.tables import TABLES, WEATHER_VARIABLES
from cropyield_desktop.runtime.messages import Refusal, _, listed, ngettext

ANSWERS_ABOUT_LAYOUT = ("kind", "columns", "date_order", "decimal", "units", "header_rows", "operation", "utc_offset")
"""These hold for every file with the same headings. A station, a plot or a month holds for one file only."""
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
    unit_weights: UnitWeights | None = None
    is_made_daily: bool = False
    """Whether its weather came as readings through the day."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: Refusal | None = None
    """A question, or why the sheet cannot be read at all."""


def read_sheet(sheet: Sheet, number: int, answers: Answers, office: Office) -> SheetReading:
    """The sheet's reading. Whatever stops it becomes its `problem`, so that the other sheets can still be read."""
    reading = SheetReading(sheet, number, answers)
    try:
        reading.header = find_header(sheet, answers)
        if remembered := _remembered_for(sheet, reading.header, office.layouts):
            reading.answers = _with_remembered(answers, remembered)
            reading.header = find_header(sheet, reading.answers)
            reading.notes.append(_("Read with the answers that were given for an earlier file with these headers."))
        if reason := _reason_to_pass_over(reading, reading.header):
            reading.notes = [reason]
            return reading
        check_header(reading.header)
        _read_rows(reading, reading.header, office)
    except Refusal as problem:
        reading.problem = problem
    return reading


def answers_about_layout(answers: Answers) -> dict[str, Any]:
    """Those of the given answers that a workspace remembers for files with the same headings."""
    return {name: getattr(answers, name) for name in ANSWERS_ABOUT_LAYOUT if getattr(answers, name)}


def _remembered_for(sheet: Sheet, header: Header, layouts: Layouts) -> dict[str, Any]:
    """The answers for its layout. Where the user had to point out the header, it is sought in the same rows again."""
    stated_rows = {answers["header_rows"] for answers in layouts.values() if "header_rows" in answers}
    for header_rows in stated_rows:
        remembered = layouts.get(find_header(sheet, Answers(header_rows=header_rows)).layout, {})
        if remembered.get("header_rows") == header_rows:
            break
    else:
        remembered = {name: each for name, each in layouts.get(header.layout, {}).items() if name != "header_rows"}
    # A farm program's logs of sowings and of cuts have the same headings.
    if "operation" in remembered and operation_named_by(sheet, header):
        return {name: answer for name, answer in remembered.items() if name != "operation"}
    return remembered


def _with_remembered(answers: Answers, remembered: dict[str, Any]) -> Answers:
    """An answer that is given now outranks a remembered one."""
    combined = remembered | answers_about_layout(answers)
    combined["columns"] = remembered.get("columns", {}) | answers.columns
    return replace(answers, **combined)


def _reason_to_pass_over(reading: SheetReading, header: Header) -> str | None:
    if reading.answers.is_left_out:
        return _("Left out.")
    if header.source.passed_over and found(header.source.passed_over, reading.sheet.tab or reading.sheet.path.stem):
        return _("Passed over, because it holds the sensors' raw signals.")
    return None


def _read_rows(reading: SheetReading, header: Header, office: Office) -> None:
    """Fill in the reading's tables, faults and notes."""
    kind = header.kind or ""
    sheet, answers = reading.sheet, reading.answers
    body = body_of(sheet, header)
    columns = [
        SheetColumn(place, header.headings[place], meaning, body.cells[place])
        for place, meaning in enumerate(header.meanings)
        if meaning
    ]
    of_station = [column for column in columns if _is_daily_weather(kind, column)]
    parser = CellParser(reading.number * ROWS_PER_SHEET + body.row_numbers, sheet.delimiter, answers, office.this_year)
    reading.unit_weights = UnitWeights(answers.unit_weights, office)
    records = RecordRows(sheet, header, answers, office, parser, reading.unit_weights)
    of_records = records.prepared([column for column in columns if column not in of_station])

    types = {column: records.declaration(column).type for column in (*of_records, *of_station)}
    parser.survey(
        numbers=[column.cells for column in types if types[column] == "number"],
        dates=[column.cells for column in types if types[column] == "date"],
        shortest_run_days=shortest_telling_run_days(_has_times(of_station)) if kind == "weather" else None,
    )
    rows = records.typed(of_records)
    _blame_stray_cells(parser, header, body)

    tables = {}
    if of_station:
        station_sheet = StationSheet(sheet, header, body, answers, office, parser)
        tables = station_sheet.tables(rows, of_station)
        reading.is_made_daily = station_sheet.is_made_daily
    if kind in (LEDGER, DIARY):
        tables[kind] = rows
    elif kind != "weather":
        tables[kind] = _as_own_table(rows, kind, header)
    elif not tables:
        raise missing_marks_question(header, ["date"])
    if not any(len(table) for table in tables.values()):
        parser.notes.append(_("No row under its header gave anything to import."))
    reading.tables = tables
    reading.faults = parser.faults
    reading.notes += _notes_on_remarks(body) + list(dict.fromkeys(parser.notes))
    reading.notes += _notes_on_columns(header, is_log_of_cuts(kind, rows))


def _is_daily_weather(kind: str, column: SheetColumn) -> bool:
    """Whether the column is left to `StationSheet`, which knows stations' codes and their ways of giving a date."""
    name = column.meaning.name
    if name in WEATHER_VARIABLES:
        return kind != "monthly_weather"
    return kind == "weather" and name in TIME_PARTS


def _has_times(columns: list[SheetColumn]) -> bool:
    """Whether its rows are at different times of the day."""
    first_texts = [text for each in columns if each.meaning.name in ("date", "time") for text in each.cells.texts[:3]]
    times = {split_off_time(text)[1] for text in first_texts} - {None}
    return len(times) > 1 or any(column.meaning.name == "hour" for column in columns)


def _blame_stray_cells(parser: CellParser, header: Header, body: Body) -> None:
    """A value past the last heading usually means that a comma inside a number has shifted the row."""
    headed = [place for place, heading in enumerate(header.headings) if heading]
    if not headed:
        return
    for place in range(headed[-1] + 1, len(body.cells)):
        if header.meanings[place] is None and place not in header.chosen:
            cells = body.cells[place]
            reason = _("lies beyond the last column that has a header")
            parser.blame_texts(cells.texts != "", cells, str(place + 1), reason)


def _as_own_table(rows: pd.DataFrame, table: str, header: Header) -> pd.DataFrame:
    """The rows, once they are known to have the table's marks. Regional weights become yields."""
    if missing := [name for name in TABLES[table].marks if name not in rows]:
        raise missing_marks_question(header, missing)
    if table == "counted_units":
        return rows.assign(unit=rows["unit"].map(counted_unit, na_action="ignore").astype("str"))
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


def _notes_on_columns(header: Header, is_of_cuts: bool) -> list[str]:
    columns = list(zip(header.headings, header.meanings, strict=True))
    attributes = [heading for heading, meaning in columns if meaning == AS_ATTRIBUTE]
    unused = [heading for heading, meaning in columns if heading and meaning is None]
    notes = []
    if attributes and is_of_cuts:
        notes.append(_("Kept as attributes only for cuts with no planting: {columns}", columns=listed(attributes)))
    elif attributes:
        notes.append(_("Kept as attributes: {columns}", columns=listed(attributes)))
    if unused:
        notes.append(_("Not used: {columns}", columns=listed(unused)))
    return notes
