"""What one sheet holds: its header, and its rows as typed columns under the product's names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.formats.station_tables import weather_tables
from cropyield_desktop.importing.reading.cells import CellParser, Cells
from cropyield_desktop.importing.reading.header import (
    DIARY,
    LEDGER,
    TIME_PARTS,
    Header,
    check_header,
    find_header,
    is_attribute,
)
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import DATE_OF, Meaning, is_total, operation_name, synonym
from cropyield_desktop.records.faults import ORIGIN, ROWS_PER_SHEET, Fault
from cropyield_desktop.records.tables import TABLES, WEATHER_VARIABLES, Column
from cropyield_desktop.runtime.messages import Refusal, _, listed

REMEMBERED = ("kind", "columns", "date_order", "decimal", "units")
_OF_RECORDS = {
    column.name: replace(column, required=False) for name in ("operations", "cycles") for column in TABLES[name].columns
}


@dataclass(eq=False)
class SheetReading:
    sheet: Sheet
    number: int
    answers: Answers
    header: Header | None = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """By table, or under `LEDGER` or `DIARY` for rows that have yet to be made into cycles."""
    faults: list[Fault] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: Refusal | None = None
    """A question, or why the sheet cannot be read at all."""


def read_sheet(sheet: Sheet, number: int, answers: Answers, layouts: Mapping[str, dict[str, Any]]) -> SheetReading:
    """`layouts` holds the answers that were given for earlier files, by their headers."""
    reading = SheetReading(sheet, number, answers)
    try:
        reading.header = find_header(sheet, answers)
        if kept := layouts.get(reading.header.layout):
            given = {name: getattr(answers, name) for name in REMEMBERED if getattr(answers, name)}
            reading.answers = replace(answers, **kept | given | {"columns": kept.get("columns", {}) | answers.columns})
            reading.header = find_header(sheet, reading.answers)
            reading.notes.append(_("Read with the answers that were given for an earlier file with these headers."))
        check_header(reading.header)
        _read_rows(reading, reading.header)
    except Refusal as problem:
        reading.problem, reading.tables = problem, {}
    return reading


def _read_rows(reading: SheetReading, header: Header) -> None:
    kind, answers = header.kind or "", reading.answers
    numbers, columns = _body(reading, header)
    parser = CellParser(reading.number * ROWS_PER_SHEET + numbers, reading.sheet.delimiter, answers)
    used = [
        (text, meaning, cells)
        for text, meaning, cells in zip(header.texts, header.meanings, columns, strict=True)
        if meaning
    ]
    specs = [_column(kind, text, meaning) for text, meaning, _cells in used]
    parser.survey(
        *(
            [cells for (*_named, cells), spec in zip(used, specs, strict=True) if spec.type == type_]
            for type_ in ("number", "date")
        )
    )
    rows, weather = pd.DataFrame({ORIGIN: parser.origins}), {}
    for place, ((text, meaning, cells), spec) in enumerate(zip(used, specs, strict=True)):
        if is_attribute(meaning):
            numeric = kind == "monthly_weather" and any(re.match(r"[+-]?[\d.,]", cell) for cell in cells.texts)
            rows[text] = parser.parse(cells, spec) if numeric else parser.attribute(cells, text)
        elif (meaning.name in WEATHER_VARIABLES and kind != "monthly_weather") or (
            kind == "weather" and meaning.name in TIME_PARTS
        ):
            weather[meaning.name] = (text, meaning, cells)
        else:
            name = meaning.name if meaning.name not in rows else f"{meaning.name}#{place}"
            rows[name] = parser.parse(_in_own_words(cells, meaning.name), spec, *meaning.conversion or (), heading=text)
    _check_stray_cells(parser, header, columns)
    if weather:
        reading.tables = weather_tables(reading.sheet, header, rows, weather, parser, answers, reading.notes)
    if kind != "weather":
        reading.tables[kind] = _completed(rows, kind, answers)
    reading.faults = parser.faults
    for words, names in (
        (_("Kept as attributes:"), [text for text, meaning, _cells in used if is_attribute(meaning)]),
        (
            _("Not used:"),
            [text for text, meaning in zip(header.texts, header.meanings, strict=True) if text and not meaning],
        ),
    ):
        if names:
            reading.notes.append(f"{words} {listed(names)}")


def _body(reading: SheetReading, header: Header) -> tuple[np.ndarray, list[Cells]]:
    """The row numbers and cells of the data, without empty rows, totals, repeated headers, comments and footers."""
    body = reading.sheet.cells[reading.sheet.cells.index > header.last_row]
    columns = [Cells.of(body[position]) for position in body]
    filled = np.array([cells.filled for cells in columns])
    counts, firsts = filled.sum(axis=0), filled.argmax(axis=0)
    wordy = np.array(
        [cells.where(lambda text: bool(re.search(r"[^\d\s.,%'+-]|\d[/-]\d", text))) for cells in columns]
    ).sum(axis=0)
    dropped = counts == 0
    repeats = sum(
        cells.where(text.__eq__).astype(int) for text, cells in zip(header.texts, columns, strict=True) if text
    )
    dropped |= repeats >= max(2, sum(map(bool, header.texts)) - 1)
    for place, cells in enumerate(columns[:3]):
        dropped |= (firsts == place) & cells.where(is_total) & (wordy == 1)
    remarks = (
        (counts == 1)
        & (sum(map(bool, header.texts)) > 1)
        & columns[0].where(lambda text: text.startswith("#") or bool(re.search(r"\S\s+\S+\s+\S|[:：]", text)))
    )
    after_data = np.arange(len(counts)) > np.flatnonzero(counts > 1).max(initial=-1)
    remarks &= (after_data & (header.kind not in ("plots", "crops", "stations"))) | columns[0].where(
        lambda text: text.startswith("# ")
    )
    if remarks.any():
        reading.notes.append(_("Passed over as remarks: rows {rows}.", rows=listed(body.index[remarks])))
    kept = ~(dropped | remarks)
    return body.index.to_numpy()[kept], columns if kept.all() else [cells.take(kept) for cells in columns]


def _column(kind: str, text: str, meaning: Meaning) -> Column:
    name = meaning.name
    if is_attribute(meaning):
        return Column(text, "number")
    if kind in TABLES and name in TABLES[kind].names:
        return TABLES[kind][name]
    if name.startswith(DATE_OF) or name == "time":
        return Column(name, "date")
    return _OF_RECORDS.get(name) or Column(name, "number")


def _in_own_words(cells: Cells, name: str) -> Cells:
    if name == "operation":
        return cells.map(operation_name)
    if name == "outcome":
        return cells.map(lambda text: synonym("outcomes", text) or text)
    if name == "year":
        # Republic of China years, the 年 that often follows a year, and crop years such as 2018-19.
        return cells.map(
            lambda text: (
                str(int(match[1]) + 1911 * (len(match[1]) < 4))
                if (match := re.fullmatch(r"(?:民國)?(1[0-5]\d|\d{4}|\d\d(?=年))(?:[-/](?:\d\d){1,2})?年?度?", text))
                else text
            )
        )
    return cells.map(lambda text: text.removesuffix("%").strip()) if name.endswith("_pct") else cells


def _check_stray_cells(parser: CellParser, header: Header, columns: list[Cells]) -> None:
    """A value past the last header usually means that a comma inside a number has shifted the row."""
    width = max((place + 1 for place, text in enumerate(header.texts) if text), default=len(columns))
    for place in range(width, len(columns)):
        if header.meanings[place] is None:
            parser.blame(
                columns[place],
                columns[place].texts != "",
                str(place + 1),
                _("lies beyond the last column that has a header"),
            )


def _completed(rows: pd.DataFrame, kind: str, answers: Answers) -> pd.DataFrame:
    if kind in (LEDGER, DIARY):
        for name, cause in (("plot", _("It names no plot.")), ("crop", _("It names no crop."))):
            if name not in rows and not getattr(answers, name):
                raise Question(cause, name, "NAME")
        given = {
            name: getattr(answers, name)
            for name in ("plot", "crop", "station")
            if name not in rows and getattr(answers, name)
        }
        return rows.assign(**given)
    if missing := [name for name in TABLES[kind].marks if name not in rows]:
        raise Question(_("It has no column for {names}.", names=listed(missing)), "columns", f"HEADER={missing[0]}")
    if kind == "yields" and "quantity_kg" in rows:
        if "yield_kg_ha" not in rows and "area_ha" not in rows:
            raise Question(_("It has weights but no area, so it gives no yields."), "columns", "'HEADER=area (ha)'")
        rows = (
            rows
            if "yield_kg_ha" in rows
            else rows.assign(yield_kg_ha=(rows["quantity_kg"] / rows["area_ha"].replace(0, np.nan)).round(3))
        )
        return rows.drop(columns="quantity_kg")
    return rows
