"""Recognising a kind of table by its columns."""

from cropyield_desktop.importing.reading.meanings import DATE_OF, DATES_OF_CUTS, Meaning
from cropyield_desktop.importing.reading.vocabulary import vocabulary, words_among
from cropyield_desktop.records.tables import HARVEST, PLANNED_SOWING, STARTS, TABLES, WEATHER_VARIABLES, Table

LEDGER = "ledger"
"""A row for each cycle, and a column of dates for each operation."""
DIARY = "diary"
"""A row for each operation, or for each day with its weather. In a log, all rows are of one operation."""
KINDS = (LEDGER, DIARY, *TABLES)
# A table with any of these is no log of work on plots.
_NOT_IN_LOGS = {"buyer", "loss_pct", "flagged_value", "accepted_value"}


def kind_of_table(headings: list[str], meanings: list[Meaning | None]) -> str | None:
    """The one of `KINDS` that has such columns, or None."""
    names = names_in(meanings)
    sure_names = sure_names_in(meanings)
    has_dates = bool(names & {"date", "time"})
    dated_operations = {name.removeprefix(DATE_OF) for name in names if name.startswith(DATE_OF)}

    # The product's own operations name their cycle, and neither its plot nor its crop.
    if "operation" in names and has_dates and ("cycle" not in names or {"plot", "crop"} <= sure_names):
        return DIARY
    if dated_operations & {*STARTS, PLANNED_SOWING}:
        return LEDGER
    if _is_log(meanings):
        return DIARY if names & {"plot", "crop"} else "operations"
    if HARVEST in dated_operations and names & {"plot", "cycle"}:
        return LEDGER
    has_weeks = sum(meaning.is_one_of_several for meaning in meanings if meaning) > 1 and not has_dates
    if has_weeks and names & {"plot", "crop"} and "buyer" not in names and "year" not in names:
        return LEDGER
    has_days = has_dates or bool(names & {"day", "day_of_year"})
    if has_days and names & set(WEATHER_VARIABLES) and not sure_names & {"cycle", "plot"}:
        return "weather"
    if _is_list_of_members(headings, names, sure_names):
        return "growers"
    return _own_table(names, sure_names, has_dates, column_count=sum(map(bool, headings)))


def names_in(meanings: list[Meaning | None]) -> set[str]:
    """The product's names of the columns that have a meaning."""
    return {meaning.name for meaning in meanings if meaning}


def sure_names_in(meanings: list[Meaning | None]) -> set[str]:
    """Those whose headings are not weak synonyms."""
    return {meaning.name for meaning in meanings if meaning and not meaning.is_weak}


def _is_log(meanings: list[Meaning | None]) -> bool:
    """Whether its rows are cuts, or other work that no column names. Each has one date, and no whole crop's yield."""
    names = names_in(meanings)
    yields = [meaning for meaning in meanings if meaning and meaning.name == "yield_kg_ha"]
    dates = [meaning.name for meaning in meanings if meaning and meaning.name.startswith(DATE_OF)]
    if names & {"operation", *_NOT_IN_LOGS} or any(meaning.states_unit for meaning in yields):
        return False
    is_weighed = ("quantity_kg" in names or bool(yields)) and bool(names & {"plot", "crop", "cycle"})
    if dates:
        return is_weighed and len(dates) == 1 and dates[0] in DATES_OF_CUTS
    names_planting = {"plot", "crop"} <= names and "cycle" not in names
    return bool(names & {"date", "time"}) and (is_weighed or names_planting)


def _is_list_of_members(headings: list[str], names: set[str], sure_names: set[str]) -> bool:
    if "grower" not in names or sure_names & {"plot", "crop", "cycle", "buyer", "alias", "quantity_kg"}:
        return False
    return "grower" in sure_names or words_among(" ".join(headings), vocabulary()["member_words"])


def _own_table(names: set[str], sure_names: set[str], has_dates: bool, column_count: int) -> str | None:
    """Of the product's tables whose marks are all there, the one with most marks, and then with most columns."""

    def shared_columns(table: Table) -> int:
        return len(names & set(table.names))

    def fits(table: Table) -> bool:
        needs_sure_mark = len(table.marks) == 1 and shared_columns(table) == 1
        return (sure_names if needs_sure_mark else present) >= set(table.marks) and table.name != "growers"

    present = names | {"date", "week_start"} if has_dates else names
    fitting = list(filter(fits, TABLES.values()))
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
