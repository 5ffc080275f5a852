"""Recognising a kind of table by its columns, and which of a sheet's columns that kind can use."""

from collections.abc import Collection
from dataclasses import replace

from cropyield_desktop.importing.reading.meanings import AS_ATTRIBUTE, CHOSEN_RANK, DATE_OF, TIME_PARTS, Meaning
from cropyield_desktop.importing.reading.vocabulary import OWN_NAME_RANK
from cropyield_desktop.records.tables import HARVEST, PLANNED_SOWING, STARTS, TABLES, WEATHER_VARIABLES, Table

LEDGER = "ledger"
"""A row for each cycle, and a column of dates for each operation."""
DIARY = "diary"
"""A row for each operation, or for each day with its weather."""
KINDS = (LEDGER, DIARY, *TABLES)

_CYCLE_COLUMNS = (*TABLES["cycles"].names, "quantity_kg")
_USABLE_COLUMNS = {name: table.names for name, table in TABLES.items()} | {
    LEDGER: _CYCLE_COLUMNS,
    DIARY: (*_CYCLE_COLUMNS, "operation", "date", *WEATHER_VARIABLES),
    "weather": (*TABLES["weather"].names, *TIME_PARTS),
    "yields": (*TABLES["yields"].names, "quantity_kg"),
    "monthly_weather": (*TABLES["monthly_weather"].names, *WEATHER_VARIABLES),
}
# By kind, what a column stands in for where no other column has that meaning.
# Such a column says nothing of its row, and changes with every row that is inserted above.
_ROW_NUMBER_HEADINGS = ("no", "no.", "row", "序號", "序", "項次")
_STAND_INS = {"contracts": {"date": "week_start"}, DIARY: {"time": "date"}, "operations": {"time": "date"}}


def kind_of_table(headings: list[str], meanings: list[Meaning | None]) -> str | None:
    """The one of `KINDS` that has such columns, or None."""
    names = names_in(meanings)
    has_dates = bool(names & {"date", "time"})
    dated_operations = {name.removeprefix(DATE_OF) for name in names if name.startswith(DATE_OF)}

    # The product's own operations name their cycle, and neither its plot nor its crop.
    if "operation" in names and has_dates and ("cycle" not in names or {"plot", "crop"} <= names):
        return DIARY
    if dated_operations & {*STARTS, PLANNED_SOWING}:
        return LEDGER
    if HARVEST in dated_operations and names & {"plot", "cycle"}:
        return LEDGER
    has_days = has_dates or bool(names & {"day", "day_of_year"})
    if has_days and names & set(WEATHER_VARIABLES) and not names & {"cycle", "plot"}:
        return "weather"
    return _own_table(names, has_dates, column_count=sum(map(bool, headings)))


def names_in(meanings: list[Meaning | None]) -> set[str]:
    """The product's names of the columns that have a meaning."""
    return {meaning.name for meaning in meanings if meaning}


def meanings_in_kind(
    kind: str, headings: list[str], meanings: list[Meaning | None], chosen: Collection[int]
) -> list[Meaning | None]:
    """Each column's meaning if this kind of table uses it, else `AS_ATTRIBUTE` if it takes attributes, else None.

    `chosen` holds the places of the columns whose meaning the user gave.
    """
    meanings = _with_stand_ins(kind, meanings)
    outranked = _outranked(kind, meanings, chosen)
    takes_attributes = kind in (LEDGER, DIARY) or TABLES[kind].has_attributes
    kept: list[Meaning | None] = []
    for place, (heading, meaning) in enumerate(zip(headings, meanings, strict=True)):
        ignored_by_user = meaning is None and place in chosen
        is_comment = heading.startswith("#") or (place not in chosen and heading.casefold() in _ROW_NUMBER_HEADINGS)
        if meaning and place not in outranked and _is_usable(kind, meaning, headings):
            kept.append(meaning)
        elif takes_attributes and heading and not is_comment and not ignored_by_user:
            kept.append(AS_ATTRIBUTE)
        else:
            kept.append(None)
    return kept


def _own_table(names: set[str], has_dates: bool, column_count: int) -> str | None:
    """Of the product's tables whose marks are all there, the one with most marks, and then with most columns."""

    def shared_columns(table: Table) -> int:
        return len(names & set(table.names))

    present = names | {"date", "week_start"} if has_dates else names
    fitting = [table for table in TABLES.values() if present >= set(table.marks)]
    if not fitting:
        return None
    best = max(fitting, key=lambda table: (len(table.marks), shared_columns(table)))
    if len(best.marks) > 1:
        return best.name
    # A lone mark proves little: most tables have a crop or a plot in them.
    if has_dates or "cycle" in names:
        return None
    # Only plots take attributes, which would explain the other columns.
    if shared_columns(best) == 1 and column_count > 1 and best.name != "plots":
        return None
    return best.name


def _with_stand_ins(kind: str, meanings: list[Meaning | None]) -> list[Meaning | None]:
    present = names_in(meanings)
    stand_ins = {name: absent for name, absent in _STAND_INS.get(kind, {}).items() if absent not in present}
    return [
        replace(meaning, name=stand_ins[meaning.name]) if meaning and meaning.name in stand_ins else meaning
        for meaning in meanings
    ]


def _outranked(kind: str, meanings: list[Meaning | None], chosen: Collection[int]) -> set[int]:
    """The places of the columns that give way to another with the same meaning."""
    ranks_by_name: dict[str, dict[int, int]] = {}
    for place, meaning in enumerate(meanings):
        if meaning:
            ranks_by_name.setdefault(meaning.name, {})[place] = CHOSEN_RANK if place in chosen else meaning.rank
    outranked = set()
    for ranks in ranks_by_name.values():
        best = min(ranks.values())
        # Between two of the user's own wordings for a record, only the user can choose, so both stay.
        if best <= OWN_NAME_RANK or kind == "weather":
            outranked |= {place for place, rank in ranks.items() if rank != best}
    return outranked


def _is_usable(kind: str, meaning: Meaning, headings: list[str]) -> bool:
    if meaning == AS_ATTRIBUTE:
        return False
    if kind == LEDGER and meaning.name.startswith(DATE_OF):
        return True
    if kind == "monthly_weather" and not meaning.states_unit and set(TABLES[kind].marks) <= set(headings):
        # The product's own table takes any numeric columns, and must give them back under the same names.
        return False
    return meaning.name in _USABLE_COLUMNS[kind]
