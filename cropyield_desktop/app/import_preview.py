"""An import's preview as plain data for a person to look through: the whole, each sheet, and each column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from cropyield_desktop.app.differences import differences
from cropyield_desktop.app.importing import preview_import
from cropyield_desktop.importing.answers import Answers, Permissions, Question
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.meanings import ATTRIBUTE, DATE_OF, IGNORE, TIME_PARTS, Meaning, units_for
from cropyield_desktop.importing.reading.vocabulary import vocabulary
from cropyield_desktop.importing.reconciling.preview import ImportPreview
from cropyield_desktop.records.columns import Columns
from cropyield_desktop.records.decisions import Conflict
from cropyield_desktop.records.labels import label, without_unit
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.runtime.jobs import Job
from cropyield_desktop.runtime.messages import Refusal, _
from cropyield_desktop.store.workspace import Workspace

AnswersBySheet: TypeAlias = Mapping[tuple[Path, str | None], Answers]
"""The answers given so far, by file and tab."""
SHEET_ROW_COLUMNS: Columns = {
    "row": "its number, as a spreadsheet shows it",
    "state": "`faulty`, `changed`, `new` or `unchanged`, or empty if the row is passed over",
}
"""The sheet's own columns follow these, as text, each named by its position and heading."""

# A folder of monthly reports is one station's, so one of these answers serves every file that asked the same.
_SHARED_ANSWERS = ("station", "plot", "crop", "units")
# These keep a huge or ragged sheet quick to show. Each is a judgement.
_MOST_FAULTS = 300
_MOST_COLUMNS = 80
_ROWS_SEARCHED_FOR_ANY_VALUE = 50
_ROWS_SEARCHED_FOR_FIRST_VALUES = 200
_FIRST_VALUES = 3


@dataclass(frozen=True)
class SheetSummary:
    """One sheet, as a list of them shows it."""

    name: str
    problem: Refusal | None
    """A `Question`, or why it cannot be read at all."""
    has_faulty_cells: bool
    has_data: bool


@dataclass(frozen=True, eq=False)
class ImportSummary:
    """What an import would do, as a whole."""

    preview: ImportPreview
    """To hand back to this layer."""
    sheets: list[SheetSummary]
    counts: pd.DataFrame
    """With `IMPORT_COUNT_COLUMNS`."""
    faulty_row_count: int
    has_unusual_values: bool
    differences: pd.DataFrame
    """With `DIFFERENCE_COLUMNS`."""
    conflicts: list[Conflict]
    keeps_corrections: bool
    is_blocked: bool
    lines: list[str]
    """The first faults, the unusual values and the notes."""


@dataclass(frozen=True)
class ColumnDetails:
    """One column of a sheet: how it was read, and how else it could be."""

    position: int
    """Counted from 1."""
    heading: str
    first_values: list[str]
    meaning: str
    possible_meanings: list[str]
    unit: str
    """Empty where it has none, or the user has yet to give it."""
    possible_units: list[str]


@dataclass(frozen=True, eq=False)
class SheetDetails:
    """One sheet: how it was read, and what would become of each row."""

    answers: Answers
    """Those that it was read with, given or remembered."""
    kind: str | None
    problem: Refusal | None
    columns: list[ColumnDetails]
    rows: pd.DataFrame
    """With `SHEET_ROW_COLUMNS`."""


def summarize_import(
    workspace: Workspace, sources: Sequence[Path], answers: AnswersBySheet, permissions: Permissions, job: Job
) -> ImportSummary:
    """Read the files and folders, and say what importing them would do. Nothing is written."""
    preview = preview_import(
        workspace, sources, lambda file, tab: answers.get((file, tab), Answers()), permissions, job
    )
    sheets = [
        SheetSummary(
            name=reading.sheet.name,
            problem=reading.problem,
            has_faulty_cells=bool(reading.faults),
            has_data=bool(reading.tables),
        )
        for reading in preview.readings
    ]
    return ImportSummary(
        preview=preview,
        sheets=sheets,
        counts=preview.counts(),
        faulty_row_count=len({fault.origin for fault in preview.faults}),
        has_unusual_values=bool(preview.doubts),
        differences=differences(preview.stored, preview.edits),
        conflicts=preview.conflicts,
        keeps_corrections=preview.keeps_corrections,
        is_blocked=bool(preview.obstacles()),
        lines=preview.describe(preview.faults[:_MOST_FAULTS]) + preview.describe_doubts(preview.doubts) + preview.notes,
    )


def sheet_details(summary: ImportSummary, sheet_number: int) -> SheetDetails:
    """The details of the sheet at this place in `summary.sheets`."""
    reading = summary.preview.readings[sheet_number]
    header = reading.header or Header()
    cells = reading.sheet.cells
    body = cells[cells.index > header.last_row]
    places = [
        place
        for place, heading in enumerate(header.headings)
        if heading or body[place].head(_ROWS_SEARCHED_FOR_ANY_VALUE).any()
    ]
    places = places[:_MOST_COLUMNS]
    columns = [_column_details(header, place, body[place]) for place in places]

    rows = body[places].set_axis([f"{column.position} {column.heading}" for column in columns], axis="columns")
    rows.insert(0, "state", summary.preview.row_states(reading).reindex(body.index).to_numpy())
    return SheetDetails(
        answers=reading.answers,
        kind=header.kind,
        problem=reading.problem,
        columns=columns,
        rows=rows.reset_index(names="row"),
    )


def with_sheet_answered(
    given: AnswersBySheet, summary: ImportSummary, sheet_number: int, answers: Answers
) -> AnswersBySheet:
    """The given answers with these for one sheet. Sheets that ask for a station, plot, crop or units take it too."""
    readings = summary.preview.readings
    answered = readings[sheet_number].sheet
    updated = {**given, (answered.path, answered.tab): answers}
    for reading in readings:
        question = reading.problem
        if not isinstance(question, Question) or question.answer not in _SHARED_ANSWERS:
            continue
        if value := getattr(answers, question.answer):
            key = (reading.sheet.path, reading.sheet.tab)
            updated[key] = replace(updated.get(key, reading.answers), **{question.answer: value})
    return updated


def with_column_answered(answers: Answers, column: ColumnDetails, meaning: str, unit: str | None = None) -> Answers:
    """The answers with one of the column's possible meanings, and perhaps one of its units."""
    words = meaning if unit is None else f"{meaning} ({unit})"
    return replace(answers, columns=answers.columns | {str(column.position): words})


def meaning_label(meaning: str) -> str:
    """One of a column's possible meanings as users read it."""
    if meaning.startswith(DATE_OF):
        return _("Date of {operation}", operation=label(meaning.removeprefix(DATE_OF)).lower())
    return without_unit(meaning)


def _column_details(header: Header, place: int, texts: pd.Series) -> ColumnDetails:
    meaning = header.meanings[place]
    name = meaning.name if meaning else IGNORE
    texts = texts.head(_ROWS_SEARCHED_FOR_FIRST_VALUES)
    return ColumnDetails(
        position=place + 1,
        heading=header.headings[place],
        first_values=list(texts[texts != ""].head(_FIRST_VALUES)),
        meaning=name,
        possible_meanings=_possible_meanings(header.kind, header.headings[place], name),
        unit=_unit_in_use(meaning),
        possible_units=units_for(name),
    )


def _possible_meanings(kind: str | None, heading: str, present: str) -> list[str]:
    if kind in TABLES:
        of_kind = [*TABLES[kind].names, *TIME_PARTS]
    else:
        operations = [*vocabulary()["operations"], "fertilization_1", "fertilization_2"]
        if heading:
            # It may name an operation of the user's own.
            operations.append(heading)
        of_kind = [name for table in TABLES.values() for name in table.names]
        of_kind += TIME_PARTS
        of_kind += [DATE_OF + operation for operation in operations]
    return list(dict.fromkeys([IGNORE, ATTRIBUTE, present, *of_kind]))


def _unit_in_use(meaning: Meaning | None) -> str:
    """The unit that the heading states, else the stored one where that is implied or assumed."""
    if meaning is None or meaning.lacks_needed_unit:
        return ""
    return meaning.unit or next(iter(units_for(meaning.name)), "")
