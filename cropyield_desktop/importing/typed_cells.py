"""Cells that were typed or pasted in the window, read as strictly as a file's."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.answers import Answers, Question
from cropyield_desktop.importing.reading.cells import CellParser, Cells
from cropyield_desktop.records.faults import Fault, refuse_faults
from cropyield_desktop.records.tables import TABLES, Column
from cropyield_desktop.records.units import unit_of
from cropyield_desktop.runtime.messages import Refusal, _


def parse_typed_cells(texts: pd.DataFrame, table_name: str, stored: pd.DataFrame) -> pd.DataFrame:
    table, columns = TABLES[table_name], {}
    parser = CellParser(np.zeros(len(texts), int), ",", Answers())
    cells = {name: Cells.of(texts[name].fillna("")) for name in texts}
    try:
        parser.survey([], [cells[name] for name in cells if name in table.names and table[name].type == "date"])
        for name in cells:
            if name in table.names:
                columns[name] = parser.parse(cells[name], table[name], unit_of(name)[1])
            elif name in stored and stored[name].notna().any():
                numeric = stored[name].dtype.kind == "f"
                columns[name] = parser.parse(cells[name], Column(name, "number" if numeric else "text"))
            else:
                columns[name] = parser.attribute(cells[name], name)
    except Question as question:
        raise Refusal(
            _("{question} Write dates as 2025-03-31, and numbers as 1234.5.", question=question.text)
        ) from question
    if (texts.index < 0).any():
        parser.faults += [
            Fault(0, column.name, "", _("must not be empty"))
            for column in table.columns
            if column.required and column.name not in texts
        ]
    refuse_faults(parser.faults)
    return pd.DataFrame(columns).set_axis(texts.index)
