"""What one sheet holds: which table it is, what each column means, and its rows, typed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cropyield_desktop.importing.cells import CellParser, Cells
from cropyield_desktop.importing.problems import ORIGIN, ROWS_PER_SHEET, Answers, Fault, Question
from cropyield_desktop.importing.sheets import Sheet
from cropyield_desktop.messages import Refusal, _
from cropyield_desktop.store.tables import TABLES, Column, Table

HEADER_SEARCH_ROWS = 60


@dataclass(eq=False)
class Reading:
    sheet: Sheet
    tables: dict[str, pd.DataFrame]
    faults: list[Fault]


def read_sheet(sheet: Sheet, number: int, answers: Answers) -> Reading:
    row, table, names = _find_header(sheet)
    body = sheet.cells.loc[row + 1 :]
    body = body[np.any([Cells.of(body[position]).filled for position in body], axis=0)]
    origins = number * ROWS_PER_SHEET + body.index.to_numpy()
    cells = {name: Cells.of(body[position]) for position, name in enumerate(names) if name}
    columns = {name: table[name] for name in cells if name in table.names}
    parser = CellParser(origins, sheet.delimiter, answers)
    dates = [cells[name] for name, column in columns.items() if column.type == "date"]
    parser.survey([cells[name] for name, column in columns.items() if column.type == "number"], dates)
    rows = pd.DataFrame(
        {ORIGIN: origins} | {name: parser.parse(cells[name], column) for name, column in columns.items()}
    )
    for name in table.attributes_of(cells):
        monthly = table.name == "monthly_weather"
        rows[name] = (
            parser.parse(cells[name], Column(name, "number")) if monthly else parser.attribute(cells[name], name)
        )
    if table.name == "weather" and "station" not in rows:
        if not answers.station:
            raise Question(_("It names no station."), "station", "NAME")
        rows["station"] = answers.station
    return Reading(sheet, {table.name: rows}, parser.faults)


def _find_header(sheet: Sheet) -> tuple[int, Table, list[str]]:
    for row, texts in sheet.cells.head(HEADER_SEARCH_ROWS).iterrows():
        names = [text.strip() for text in texts]
        present = {*names, "station"} if "date" in names else set(names)
        fitting = [table for table in TABLES.values() if present >= set(table.marks)]
        if fitting:
            return row, max(fitting, key=lambda table: (len(table.marks), len(present & set(table.names)))), names
    raise Refusal(_("No row of it is the header of a known table."))
