"""Blank Excel sheets whose headers the import understands."""

from pathlib import Path

import pandas as pd

from cropyield_desktop.records.labels import label
from cropyield_desktop.records.readable import heading_of
from cropyield_desktop.records.tables import WEATHER_VARIABLES
from cropyield_desktop.reports.table_files import write_table

# Each sheet's columns. The ledger's operations are those of the first paper's four phases.
_TEMPLATES = {
    "ledger": (
        "plot",
        "crop",
        "area_ha",
        "sowing",
        "fertilization_1",
        "thinning",
        "fertilization_2",
        "harvest",
        "quantity_kg",
    ),
    "diary": ("date", "plot", "crop", "operation", "area_ha", "quantity_kg"),
    "plots": ("plot", "grower", "station", "area_ha", "latitude", "longitude"),
    "weather": ("station", "date", *(name for name in WEATHER_VARIABLES if name != "sea_level_pressure_hpa")),
    "contracts": ("buyer", "crop", "week_start", "quantity_kg", "until", "price_per_kg", "weekdays"),
    "yields": ("region", "crop", "year", "farm", "yield_kg_ha", "area_ha", "irrigated_pct"),
    "monthly_weather": ("region", "year", "month", "temperature_c", "rainfall_mm"),
}


def write_templates(folder: Path) -> list[Path]:
    """Write each sheet in the office's language and units, and return the files, those that were there included."""
    paths = []
    for name, columns in _TEMPLATES.items():
        path = folder / f"{label(name)}.xlsx"
        # A file that is there already may have been filled in.
        if not path.exists():
            write_table(pd.DataFrame(columns=[heading_of(column) for column in columns]), path)
        paths.append(path)
    return paths
