"""Tables as CSV and XLSX that Excel opens correctly, with users' text kept as text."""

from pathlib import Path

import pandas as pd

from cropyield_desktop.runtime.files import replacing
from cropyield_desktop.runtime.messages import Refusal, _

_FORMULA = r"^(?='*[=+\-@])"
_EXCEL_ROWS = 1_048_575


def csv_text(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n", float_format=_number_text)


def write_table(table: pd.DataFrame, path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise Refusal(_("{path} must end in .csv or .xlsx.", path=path))
    with replacing(path) as draft:
        (_write_csv if path.suffix.lower() == ".csv" else _write_xlsx)(table, draft)


def write_tables(tables: dict[str, pd.DataFrame], folder: Path) -> None:
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")


def write_numbered(tables: list[pd.DataFrame], path: Path) -> None:
    """The first table to the path, and any others beside it."""
    for number, table in enumerate(tables, 1):
        write_table(table, path if number == 1 else path.with_stem(f"{path.stem}-{number}"))


def _number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    def guard(values: pd.Series) -> pd.Series:
        if values.dtype == object:
            values = values.map(
                lambda value: _number_text(value) if isinstance(value, float) else value, na_action="ignore"
            ).astype("str")
        return values.str.replace(_FORMULA, "'", regex=True) if values.dtype == "str" else values

    guarded = pd.DataFrame({position: guard(table.iloc[:, position]) for position in range(table.shape[1])})
    text = csv_text(guarded.set_axis(guard(table.columns.to_series().astype("str")), axis="columns"))
    # Without the mark, Excel reads UTF-8 in the local code page.
    path.write_text(text, "utf-8" if text.isascii() else "utf-8-sig", newline="")


def _write_xlsx(table: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(table) > _EXCEL_ROWS:
        raise Refusal(_("The table has more rows than Excel can hold. Save it as CSV."))
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet()
        # Even with formulas off, the plain write() takes {=...} for an array formula.
        sheet.add_write_handler(str, lambda sheet, *arguments: sheet.write_string(*arguments))
        sheet.write_row(0, 0, [str(name) for name in table], workbook.add_format({"bold": True}))
        for position, (name, values) in enumerate(table.items()):
            sheet.write_column(1, position, values.astype(object).where(values.notna(), None))
            sheet.set_column(position, position, max(12, len(str(name)) + 2))
        sheet.freeze_panes(1, 0)
