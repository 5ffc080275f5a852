"""Cells that were typed or pasted in the window, read as strictly as a file's."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.cells import CellParser, Cells
from cropyield_desktop.importing.reading.units import Conversion
from cropyield_desktop.records.faults import Fault, refuse_faults
from cropyield_desktop.records.tables import TABLES, Column, Table
from cropyield_desktop.records.units import unit_of
from cropyield_desktop.runtime.messages import Refusal, _

# Typed cells come from no sheet, so all their rows have this origin.
_NO_ORIGIN = 0


def parse_typed_cells(texts: pd.DataFrame, table_name: str, stored: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    """The texts as values in stored units, with the same index and columns, or a refusal that names the wrong ones.

    The columns are some of that table's in `TABLES`, or attributes. New rows have a negative index. `stored` is the
    table as it stands. `today` decides the century of a two-digit year.
    """
    table = TABLES[table_name]
    this_year = today.year
    # Read as a comma-separated file is, so that 1.234 has a decimal point.
    parser = CellParser(np.full(len(texts), _NO_ORIGIN), ",", Answers(), this_year)
    cells = {name: Cells.of(texts[name].fillna("")) for name in texts}
    dates = [cells[name] for name in cells if name in table.names and table[name].type == "date"]
    try:
        parser.survey(numbers=[], dates=dates)
        values = {name: _parse_column(parser, cells[name], name, table, stored) for name in cells}
    except Question as question:
        raise Refusal(
            _("{question} Write dates as 2025-03-31, and numbers as 1234.5.", question=question.text)
        ) from question

    faults = parser.faults
    has_new_rows = (texts.index < 0).any()
    if has_new_rows:
        absent = [column.name for column in table.columns if column.required and column.name not in texts]
        faults += [Fault(_NO_ORIGIN, name, "", _("must not be empty")) for name in absent]
    refuse_faults(faults)
    return pd.DataFrame(values).set_axis(texts.index)


def _parse_column(parser: CellParser, cells: Cells, name: str, table: Table, stored: pd.DataFrame) -> pd.Series:
    if name in table.names:
        _office_unit, size = unit_of(name)
        return parser.parse(cells, table[name], Conversion(size))
    if name in stored and stored[name].notna().any():
        # An attribute keeps the type that its stored values have.
        is_numeric = stored[name].dtype.kind == "f"
        return parser.parse(cells, Column(name, "number" if is_numeric else "text"))
    return parser.parse_attribute(cells, name)
