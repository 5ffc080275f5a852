"""What an import asks about a header, and does not guess: a missing column or unit, or a destroyed header."""

from collections.abc import Sequence

from cropyield_desktop.importing.answers import Question
from cropyield_desktop.importing.reading.header import Header
from cropyield_desktop.importing.reading.kinds import names_in
from cropyield_desktop.importing.reading.meanings import AS_ATTRIBUTE, IGNORE, Meaning, units_for
from cropyield_desktop.records.tables import CUTS, TABLES
from cropyield_desktop.runtime.messages import Refusal, _, listed

# A ledger may have several columns of dates for each of these.
_REPEATED_OPERATIONS = (*CUTS, "fertilization")
# A yield has 35 units. The first seven reach t/ha, and are enough to show how one is written.
_MOST_EXAMPLES = 7


def check_header(header: Header) -> None:
    """Raise a `Question` about the first thing that the header leaves open."""
    if not header.headings:
        raise Refusal(_("It is empty."))
    if header.kind is None:
        raise _unknown_table_question(header)
    earlier_headings: dict[str, str] = {}
    for position, (heading, meaning) in enumerate(zip(header.headings, header.meanings, strict=True), 1):
        if meaning is None:
            continue
        name = heading if meaning == AS_ATTRIBUTE else meaning.name
        if name in earlier_headings and not name.endswith(_REPEATED_OPERATIONS):
            text = _("The columns {one} and {other} mean the same.", one=earlier_headings[name], other=heading)
            raise Question(text, "columns", examples=[{str(position): IGNORE}])
        earlier_headings[name] = heading
        _check_unit(position, heading, meaning)


def unit_question(text: str, position: int, name: str, units: Sequence[str]) -> Question:
    """A question about the unit of the column at this position, counted from 1, with some units as examples."""
    examples = [{str(position): f"{name} ({unit})"} for unit in units[:_MOST_EXAMPLES]]
    return Question(text, "columns", examples=examples)


def missing_column_question(text: str, header: Header, meaning: str) -> Question:
    """A question about a column that was not found. Its example gives that meaning to the first column with none."""
    unknown = [position for position, each in enumerate(header.meanings, 1) if each in (None, AS_ATTRIBUTE)]
    # Failing that, a column yet to be added, so that the example never overrules one that was understood.
    position = unknown[0] if unknown else len(header.meanings) + 1
    return Question(text, "columns", examples=[{str(position): meaning}])


def missing_marks_question(header: Header, missing: list[str]) -> Question:
    """A question about the columns that a table must have, and this sheet lacks."""
    return missing_column_question(_("It has no column for {names}.", names=listed(missing)), header, missing[0])


def _unknown_table_question(header: Header) -> Question:
    names = names_in(header.meanings)
    nearest = max(TABLES.values(), key=lambda table: len(names & set(table.names)))
    missing = [name for name in nearest.marks if name not in names]
    if missing and len(names & set(nearest.names)) > 1:
        return missing_marks_question(header, missing)
    # Programs put these in the place of characters that they cannot decode or encode.
    if any("\ufffd" in heading or "??" in heading for heading in header.headings):
        text = _("Its header was destroyed by being saved in the wrong encoding.")
    else:
        text = _("No row of it is the header of a table that can be imported.")
    return Question(text, "columns", examples=[{"1": "station", "2": "date", "3": "temperature (°C)"}])


def _check_unit(position: int, heading: str, meaning: Meaning) -> None:
    if meaning.conversion is None:
        text = _("The unit of the column {column} is not understood.", column=heading)
    elif meaning.lacks_needed_unit:
        text = _("The column {column} states no unit.", column=heading)
    else:
        return
    raise unit_question(text, position, meaning.name, units_for(meaning.name))
