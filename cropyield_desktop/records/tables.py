"""The tables that users see, declared once for the store, the importer, the export and the editors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

SOWING, HARVEST, PICKING = "sowing", "harvest", "picking"
STARTS = (SOWING, "transplanting")
CUTS = (PICKING, HARVEST)
PLANNED_SOWING, PLANNED_HARVEST = PLANS = ("planned_sowing", "planned_harvest")
# The things that other tables refer to by name, and the table of each.
NAMED_TABLES = {"station": "stations", "crop": "crops", "plot": "plots", "cycle": "cycles"}
OUTCOMES = ("harvested", "failed", "abandoned")
WEATHER_VARIABLES = (
    "temperature_c",
    "temperature_min_c",
    "temperature_max_c",
    "rainfall_mm",
    "humidity_pct",
    "radiation_mj_m2",
    "wind_speed_m_s",
    "pressure_hpa",
    "sea_level_pressure_hpa",
)


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["text", "number", "integer", "date"] = "text"
    required: bool = False
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    refers_to: str | None = None
    """The table whose rows this column names. The file holds the row's id, so a rename touches one row."""

    @property
    def stored_as(self) -> str:
        return f"{self.name}_id" if self.refers_to else self.name


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    marks: tuple[str, ...]
    """The columns by which a file is recognised as this table."""
    has_attributes: bool = False

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def __getitem__(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def attributes_of(self, columns: Iterable[str]) -> list[str]:
        """Those of a frame's columns that are the user's own."""
        return [name for name in columns if name not in self.names] if self.has_attributes else []


def _name(name: str, refers_to: str | None = None) -> Column:
    return Column(name, required=True, refers_to=refers_to)


_PLACE = (Column("latitude", "number", limits=(-90, 90)), Column("longitude", "number", limits=(-180, 360)))
_AREA = Column("area_ha", "number", limits=(0, 1e9))
_YIELD = Column("yield_kg_ha", "number", limits=(0, 1e9))
_DATE = Column("date", "date", required=True)
_KNOWN_ON = Column("known_on", "date")
_YEAR = Column("year", "integer", required=True, limits=(1800, 2300))
_STATION = Column("station", refers_to="stations")

# In the order in which they can be written: a table refers only to tables above it.
TABLES = {
    table.name: table
    for table in (
        Table("stations", (_name("station"), *_PLACE), ("station",), ("station",)),
        Table(
            "crops",
            (
                _name("crop"),
                Column("expected_yield_kg_ha", "number", limits=(0, 1e9)),
                Column("expected_days", "integer", limits=(1, 1000)),
                Column("packout_pct", "number", limits=(0, 100)),
            ),
            ("crop",),
            ("crop",),
        ),
        Table(
            "phases",
            (_name("crop", "crops"), Column("phase", "integer", required=True, limits=(1, 50)), _name("operation")),
            ("crop", "phase"),
            ("crop", "phase", "operation"),
        ),
        Table("plots", (_name("plot"), _STATION, _AREA, *_PLACE), ("plot",), ("plot",), has_attributes=True),
        Table(
            "cycles",
            (
                _name("cycle"),
                _name("plot", "plots"),
                _name("crop", "crops"),
                _YIELD,
                Column("variety"),
                _AREA,
                _STATION,
                Column("outcome", choices=OUTCOMES),
                Column("weighed_on", "date"),
            ),
            ("cycle",),
            ("cycle", "plot", "crop"),
            has_attributes=True,
        ),
        Table(
            "operations",
            (
                _name("cycle", "cycles"),
                _name("operation"),
                _DATE,
                Column("quantity_kg", "number", limits=(0, 1e12)),
                _KNOWN_ON,
            ),
            ("cycle", "operation", "date", "known_on"),
            ("cycle", "operation", "date"),
        ),
        Table(
            "damage",
            (
                _name("cycle", "cycles"),
                _DATE,
                Column("loss_pct", "number", required=True, limits=(0, 100)),
                Column("cause"),
            ),
            ("cycle", "date"),
            ("cycle", "date", "loss_pct"),
        ),
        Table(
            "weather",
            (_name("station", "stations"), _DATE, *(Column(name, "number") for name in WEATHER_VARIABLES), _KNOWN_ON),
            ("station", "date", "known_on"),
            ("station", "date"),
        ),
        Table(
            "accepted_weather",
            (
                _name("station", "stations"),
                _DATE,
                Column("variable", required=True, choices=WEATHER_VARIABLES),
                Column("accepted_value", "number", required=True),
            ),
            ("station", "date", "variable"),
            ("station", "date", "variable", "accepted_value"),
        ),
        Table(
            "aliases",
            (_name("alias"), *(Column(name, refers_to=table) for name, table in NAMED_TABLES.items())),
            ("alias", *NAMED_TABLES),
            ("alias", *NAMED_TABLES),
        ),
        Table(
            "contracts",
            (
                _name("buyer"),
                _name("crop", "crops"),
                Column("week_start", "date", required=True),
                Column("quantity_kg", "number", required=True, limits=(0, 1e12)),
                Column("until", "date"),
                _KNOWN_ON,
            ),
            ("buyer", "crop", "week_start", "known_on"),
            ("buyer", "crop", "week_start", "quantity_kg"),
        ),
        Table(
            "attributes",
            (_name("attribute"), Column("known", required=True, choices=("before_harvest", "after_harvest"))),
            ("attribute",),
            ("attribute", "known"),
        ),
        Table(
            "yields",
            (
                _name("region"),
                _name("crop", "crops"),
                _YEAR,
                _YIELD,
                Column("farm"),
                _AREA,
                Column("irrigated_pct", "number", limits=(0, 100)),
            ),
            ("region", "crop", "year", "farm"),
            ("region", "crop", "year"),
            has_attributes=True,
        ),
        Table(
            "monthly_weather",
            (_name("region"), _YEAR, Column("month", "integer", required=True, limits=(1, 12))),
            ("region", "year", "month"),
            ("region", "year", "month"),
            has_attributes=True,
        ),
    )
}

# A name is all that these need, so they come into being when first mentioned.
CREATED_ON_MENTION = ("stations", "crops")
