"""One column of a station's download in stored units. Missing codes become empty, and traces of rain 0."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cropyield_desktop.importing.formats.hourly import WEATHER_DECIMALS
from cropyield_desktop.importing.reading.amounts import in_stored_unit
from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CellParser
from cropyield_desktop.importing.reading.sources import Source
from cropyield_desktop.importing.reading.units import quantity_of
from cropyield_desktop.records.tables import Column
from cropyield_desktop.weather.checks import POSSIBLE

# None of the signs and codes in this file could be a measurement, so they are read alike whatever the source.
# Most are those of Taiwan's Central Weather Administration (CWA): x is a fault, / unknown, v a variable wind, and dots
# are not observed.
_MISSING_SIGNS = {"x", "/", "//", "///", "v", "...", "…", "*", "m", "---", "----", "------", "×", "inf", "-inf"}
_TRACE_SIGNS = {"t", "tr", "trace", "微量"}
_TRACE_CODES = (-9.8, -9998)
# The rain of such a reading is counted in a later one.
_LATER_SIGN = "&"
_LATER_CODES = (-9.6, -99.6, -999.6, -9996)
# CWA's codes begin at −9.1, which only a temperature can be. From −90 down, DSSAT, NASA and NOAA have theirs too.
_HIGHEST_NEGATIVE_CODE = -9
HIGHEST_CODE_OF_TEMPERATURE = -90
_MISSING_CODES = (999.9, 9999, 9999.9, 99999, 32766, 32767)
# At night, a pyranometer reads a few W/m² below zero.
_LOWEST_NIGHT_READING_W_M2 = -20


class Values(NamedTuple):
    """For each row."""

    numbers: pd.Series
    is_counted_later: pd.Series
    """Whether its rain is in a later reading."""


def numbers_as_written(column: SheetColumn, parser: CellParser) -> pd.Series:
    """Each row's number. Nobody can mend a station's download, so a cell that is none gets a note, and no fault."""
    is_rain = column.meaning.name == "rainfall_mm"
    cells = column.cells.map(lambda text: _without_sign(text, is_rain))
    earlier_fault_count = len(parser.faults)
    numbers = parser.parse(cells, Column(column.meaning.name, "number"), heading=column.heading)
    if not is_own_column(column) and len(parser.faults) > earlier_fault_count:
        parser.note_left_empty(column.heading, [fault.value for fault in parser.faults[earlier_fault_count:]])
        del parser.faults[earlier_fault_count:]
    return numbers


def is_own_column(column: SheetColumn) -> bool:
    """The product's own table holds what was stored, codes and all. Odd values are marked later."""
    return column.heading == column.meaning.name and column.units is None and not column.meaning.unit


def stored_values(numbers: pd.Series, column: SheetColumn, source: Source) -> Values:
    """From `numbers_as_written`, for a column whose unit is settled."""
    name = column.meaning.name
    is_counted_later = numbers.isin(_LATER_CODES if name == "rainfall_mm" and not is_own_column(column) else ())
    if is_own_column(column):
        return Values(numbers, is_counted_later)
    quantity = quantity_of(name) or ""
    if quantity == "rainfall":
        numbers = numbers.mask(numbers.isin([*_TRACE_CODES, *source.trace]), 0.0)
    if column.meaning.unit.casefold().startswith("w"):
        numbers = numbers.mask(numbers.between(_LOWEST_NIGHT_READING_W_M2, 0), 0.0)
    values = in_stored_unit(numbers, column, WEATHER_DECIMALS)

    highest_code = HIGHEST_CODE_OF_TEMPERATURE if quantity == "temperature" else _HIGHEST_NEGATIVE_CODE
    is_code = (numbers <= highest_code) | numbers.isin(_MISSING_CODES)
    if quantity in ("temperature", "pressure"):
        # In tenths of a degree −95 is a cold night, and 999.9 hPa is a wet day.
        is_code &= ~values.between(*POSSIBLE[name])
    return Values(values.mask(is_code | np.isin(numbers, source.missing.get(quantity, []))), is_counted_later)


def _without_sign(text: str, is_rain: bool) -> str:
    if text.lower() in _MISSING_SIGNS:
        return ""
    if text == _LATER_SIGN:
        return str(_LATER_CODES[-1])
    return "0" if is_rain and text.lower() in _TRACE_SIGNS else text
