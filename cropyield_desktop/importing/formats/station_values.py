"""One column of a station's download in stored units. Missing codes become empty, and traces of rain 0."""

import numpy as np
import pandas as pd

from cropyield_desktop.importing.formats.hourly import WEATHER_DECIMALS
from cropyield_desktop.importing.reading.body import SheetColumn
from cropyield_desktop.importing.reading.cells import CellParser
from cropyield_desktop.importing.reading.header_questions import unit_question
from cropyield_desktop.importing.reading.meanings import NO_CONVERSION, quantity_of, units_for, with_unit
from cropyield_desktop.importing.reading.vocabulary import OWN_NAME_RANK, vocabulary
from cropyield_desktop.records.tables import Column
from cropyield_desktop.runtime.messages import _, listed

# Mostly those of Taiwan's Central Weather Administration (CWA): x is a fault, / unknown, & rain that is counted in a
# later reading, v a variable wind, and dots are not observed.
_MISSING_SIGNS = {"x", "/", "&", "v", "...", "…", "*", "m", "---"}
_TRACE_SIGNS = {"t", "tr", "trace", "微量"}
# CWA's numbers for the same. They are codes for rain only, because a mountain can be that cold.
_TRACE_CODES = (-9.8, -9998)
_MISSING_RAIN_CODES = (-9.1, -9.5, -9.6, -9.7)
# CWA takes anything under −90 for a code, which also catches DSSAT's −99, NASA POWER's −999 and GHCN's −9999.
_HIGHEST_NEGATIVE_CODE = -90
# Tenths of a degree run below −90 in any cold winter.
_HIGHEST_NEGATIVE_CODE_IN_TENTHS = -990
_MISSING_CODES = (9999, 9999.9)
_MISSING_CODE_UNLESS_PRESSURE = 999.9

# The lowest and highest median that a column in the stored unit can have where crops grow. They are judgements, meant
# to catch °F, W/m², kPa or inHg, km/h, and humidity as a fraction.
_METRIC_MEDIANS = {
    "temperature": (-50, 42),
    "radiation": (0, 40),
    "pressure": (500, 1100),
    "wind": (0, 12),
    "share": (1.5, 100),
}
# No usual wind is this fast in any unit. The first paper's Table 1 has "speeds" of 122 to 211, most likely degrees.
_MAX_MEDIAN_OF_WIND_SPEEDS = 60


def weather_values(column: SheetColumn, parser: CellParser, units: str | None, notes: list[str]) -> pd.Series | None:
    """A value for each row, or None if the column is not what its heading says. `units` is the user's answer."""
    meaning = column.meaning
    quantity = quantity_of(meaning.name) or ""
    cells = column.cells.map(lambda text: _without_sign(text, quantity))
    earlier_fault_count = len(parser.faults)
    values = parser.parse(cells, Column(meaning.name, "number"), heading=column.heading)
    if meaning.rank == OWN_NAME_RANK and column.heading == meaning.name:
        # The product's own table holds what was stored, codes and all. Odd values are marked later.
        return values

    # Nobody can mend a station's download, so a cell that is no number gets a note in place of a fault.
    unreadable = [fault.value for fault in parser.faults[earlier_fault_count:]]
    del parser.faults[earlier_fault_count:]
    if unreadable:
        notes.append(
            _(
                "In {column}, these are not numbers and were left empty: {values}",
                column=column.heading,
                values=listed(dict.fromkeys(unreadable)),
            )
        )
    values = _without_codes(values, quantity, units)

    if not meaning.states_unit:
        if units:
            meaning = with_unit(meaning, vocabulary()["unit_systems"][units].get(quantity, ""))
        elif quantity == "wind" and values.median() > _MAX_MEDIAN_OF_WIND_SPEEDS:
            notes.append(
                _("The column {column} looks like wind directions, so it was not used.", column=column.heading)
            )
            return None
        else:
            _ask_unless_metric(column, quantity, values.median())
    return (meaning.conversion or NO_CONVERSION).applied(values, WEATHER_DECIMALS)


def _without_sign(text: str, quantity: str) -> str:
    if text.lower() in _MISSING_SIGNS:
        return ""
    if quantity == "rainfall" and text.lower() in _TRACE_SIGNS:
        return "0"
    return text


def _without_codes(values: pd.Series, quantity: str, units: str | None) -> pd.Series:
    if quantity == "rainfall":
        values = values.mask(values.isin(_TRACE_CODES), 0.0)
        values = values.mask(values.isin(_MISSING_RAIN_CODES))
    highest_negative_code = _HIGHEST_NEGATIVE_CODE_IN_TENTHS if units == "tenths" else _HIGHEST_NEGATIVE_CODE
    missing = (values <= highest_negative_code) | values.isin(_MISSING_CODES)
    if quantity != "pressure":
        missing |= values == _MISSING_CODE_UNLESS_PRESSURE
    return values.mask(missing)


def _ask_unless_metric(column: SheetColumn, quantity: str, median: float) -> None:
    low, high = _METRIC_MEDIANS.get(quantity, (-np.inf, np.inf))
    if median < low or median > high:
        text = _("The column {column} states no unit, and its values are not metric.", column=column.heading)
        _stored_unit, *other_units = units_for(column.meaning.name)
        raise unit_question(text, column.position, column.meaning.name, other_units)
