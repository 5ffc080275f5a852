"""Rows and cells in a few words, for questions, previews and a row's history."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from cropyield_desktop.records.labels import label, without_unit
from cropyield_desktop.records.readable import cell_text
from cropyield_desktop.records.tables import TABLES
from cropyield_desktop.records.units import unit_of
from cropyield_desktop.runtime.messages import _, listed

_SEPARATOR = " · "
# As many as anyone types, and no more of what a change of units leaves.
_DIGITS = 6


def row_in_words(table: str, row: Mapping[str, Any]) -> str:
    """What tells the row from others, such as "Operations: A 2025-04-01 · Harvest · 2025-05-12"."""
    names = [name for name in TABLES[table].marks if TABLES[table][name].type != "number"]
    words = _SEPARATOR.join(cell_text(name, row[name]) for name in names if pd.notna(row[name]))
    return _("{name}: {words}", name=label(table), words=words)


def weighed_row_in_words(table: str, row: Mapping[str, Any]) -> str:
    """`row_in_words`, and the weight if it has one."""
    if pd.isna(row.get("quantity_kg")):
        return row_in_words(table, row)
    return row_in_words(table, row) + _SEPARATOR + value_in_words("quantity_kg", row["quantity_kg"])


def value_in_words(column: str, value: Any) -> str:
    """One cell, with its unit, and with all the digits by which it may differ from another."""
    if pd.isna(value):
        return _("(empty)")
    is_amount = label(column) != column and unit_of(column).symbol and not isinstance(value, str)
    if not is_amount:
        return cell_text(column, value, exact=True)
    unit = unit_of(column)
    number = np.format_float_positional(value / unit.size, _DIGITS, fractional=False, trim="-")
    return f"{Decimal(number):,f} {unit.symbol}"


def cells_in_words(row: Mapping[str, Any], columns: Iterable[str]) -> str:
    """Those cells, each after its column's label."""
    return listed(f"{column_in_words(name)} {value_in_words(name, row.get(name))}" for name in columns)


def column_in_words(column: str) -> str:
    """Its label, without a unit that `value_in_words` gives."""
    return without_unit(column) if unit_of(column).symbol else label(column)
