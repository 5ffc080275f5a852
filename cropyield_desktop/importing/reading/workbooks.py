"""A workbook as sheets, with each cell as the text that a spreadsheet shows for it."""

import io
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pandas as pd

from cropyield_desktop.importing.reading.cell_marks import PERCENT, Marks, MergedRange, cell_marks, ods_merged_ranges
from cropyield_desktop.importing.reading.sheets import Sheet, check_size, check_unpacked_size, read_bytes
from cropyield_desktop.runtime.messages import Refusal, _

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def workbook_sheets(path: Path) -> list[Sheet]:
    """Each of its tabs, the hidden ones too."""
    # Here, so that text files can be read even where this compiled library will not load.
    import python_calamine

    content = read_bytes(path)
    is_ods = path.suffix.lower() == ".ods"
    sheets = []
    try:
        check_unpacked_size(content)
        with python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            has_several_tabs = len(workbook.sheet_names) > 1
            for about in workbook.sheets_metadata:
                tab = workbook.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
                check_size(tab.total_height, tab.total_width)
                rows = [[_cell_text(cell) for cell in row] for row in tab.to_python(skip_empty_area=False)]
                _put_marks(rows, cell_marks(content, about.name))
                _fill_merged_cells(rows, ods_merged_ranges(content, about.name) if is_ods else tab.merged_cell_ranges)
                sheets.append(
                    Sheet(
                        path,
                        pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object).fillna(""),
                        tab=about.name if has_several_tabs else None,
                        is_hidden=about.visible != python_calamine.SheetVisibleEnum.Visible,
                    )
                )
    except (python_calamine.CalamineError, zipfile.BadZipFile, ParseError) as error:
        raise Refusal(_("It is not a workbook that can be opened ({detail}).", detail=error)) from error
    return sheets


def _put_marks(rows: list[list[str]], marks: Marks) -> None:
    for (row_place, place), mark in marks.items():
        # Cells with no value can lie beyond the last that has one.
        check_size(row_place + 1, place + 1)
        rows += [[] for _missing in range(len(rows), row_place + 1)]
        row = rows[row_place]
        row += [""] * (place + 1 - len(row))
        if mark != PERCENT:
            row[place] = mark
        elif re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", row[place]):
            row[place] = _cell_text(round(100 * float(row[place]), 10)) + "%"


def _fill_merged_cells(rows: list[list[str]], ranges: Iterable[MergedRange]) -> None:
    """Copy a name that is merged down several rows into each. An amount is left, or it would be counted twice."""
    for (top, left), (bottom, _right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        text = rows[top][left]
        if not re.fullmatch(r"[\d.]+", text):
            for row in rows[top : bottom + 1]:
                row[left : left + 1] = [text]


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    # A true number must never look like 1.234 with a thousands mark.
    return text + "0" if re.fullmatch(r"-?\d+\.\d{3}", text) else text
