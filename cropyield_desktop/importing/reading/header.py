"""A sheet's header, and what each of its columns means, given the first values and the user's answers."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.reading.evidence import as_values_show
from cropyield_desktop.importing.reading.header_rows import FirstRows, stated_rows
from cropyield_desktop.importing.reading.kinds import kind_of_table
from cropyield_desktop.importing.reading.meanings import (
    AS_ATTRIBUTE,
    ATTRIBUTE,
    DATE_OF,
    IGNORE,
    SYNONYM_RANK,
    Meaning,
    meaning_of,
    with_unit,
)
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.sources import NO_SOURCE, Source
from cropyield_desktop.importing.reading.usable_columns import meanings_in_kind
from cropyield_desktop.importing.reading.vocabulary import fold
from cropyield_desktop.importing.reading.weeks import is_week
from cropyield_desktop.runtime.messages import Refusal, _

# Enough to show what a column holds. Both are judgements.
_ROWS_SAMPLED = 500
_VALUES_SAMPLED = 30
# "Unit: kg", 單位：台斤, or a title that ends in a unit.
_UNIT_IN_TITLE = re.compile(r"(?im)(?:units?|單位)\s*[:：],?\s*([^\s,)）]+)|[(（]([^()（）]+)[)）]$")


@dataclass(frozen=True)
class Header:
    """What stands above a sheet's data. An empty sheet has one with no headings."""

    first_row: int = 1
    last_row: int = 0
    """The data begins after it."""
    headings: list[str] = field(default_factory=list)
    """Each column's text, which may be empty."""
    kind: str | None = None
    """One of `KINDS`, or None where the sheet is no table that can be imported."""
    meanings: list[Meaning | None] = field(default_factory=list)
    """For each column. An attribute has `AS_ATTRIBUTE`, and a column that is not used has None."""
    samples: list[list[str]] = field(default_factory=list)
    """For each column, its first different values."""
    chosen: frozenset[int] = frozenset()
    """The places of the columns whose meaning the user gave."""
    preamble: str = ""
    """The lines above it."""
    source: Source = NO_SOURCE

    def name_of(self, place: int) -> str:
        """For messages: the column's heading, or its position if it has none."""
        return self.headings[place] or str(place + 1)

    @property
    def layout(self) -> str:
        """A key that is the same for all files with these headings. Workspaces store answers under it."""
        folded = "\n".join(fold(heading) for heading in self.headings).strip()
        return hashlib.sha256((folded or str(len(self.headings))).encode()).hexdigest()[:16]


def find_header(sheet: Sheet, answers: Answers) -> Header:
    """The rows that the user named, or that most resemble a header, with the answers about its kind and columns."""
    if answers.header_rows is None:
        first_rows = FirstRows(sheet)
        rows = first_rows.likeliest_header()
    else:
        first, last = stated_rows(answers.header_rows)
        first_rows = FirstRows(sheet, last)
        rows = first_rows.stated_header(first, last)
    if rows is None:
        return Header()
    headings = rows.headings
    preamble = first_rows.text_above(rows.first)
    samples = _samples(sheet, rows.last)

    chosen = _chosen_by_user(headings, answers.columns)
    meanings = [
        chosen[place] if place in chosen else _with_unit_from_preamble(meaning, heading, preamble)
        for place, (heading, meaning) in enumerate(zip(headings, rows.meanings, strict=True))
    ]
    meanings = as_values_show(headings, meanings, samples)
    kind = answers.kind or kind_of_table(headings, meanings)
    if kind:
        unused = {place for place, meaning in enumerate(meanings) if meaning is None}
        left_out = unused if rows.source.only_these_columns else unused.intersection(chosen)
        in_kind = meanings_in_kind(kind, headings, meanings, samples, left_out)
        drops_a_choice = any(chosen[place] != AS_ATTRIBUTE == in_kind[place] for place in chosen)
        # Whoever maps a ledger by hand begins with the plot, and has not made a list of plots by that.
        if drops_a_choice and kind == "plots" and not answers.kind:
            kind = None
        else:
            meanings = in_kind
    return Header(rows.first, rows.last, headings, kind, meanings, samples, frozenset(chosen), preamble, rows.source)


def _samples(sheet: Sheet, last_row: int) -> list[list[str]]:
    start = sheet.cells.index.searchsorted(last_row, "right")
    columns = sheet.cells.iloc[start : start + _ROWS_SAMPLED].to_numpy().T
    return [list(dict.fromkeys(filter(None, map(str.strip, texts))))[:_VALUES_SAMPLED] for texts in columns]


def _with_unit_from_preamble(meaning: Meaning | None, heading: str, preamble: str) -> Meaning | None:
    """NASA POWER lists each column's unit in the lines above the table, and a title may give that of the weights."""
    if meaning is None or meaning.states_unit:
        return meaning
    if line := re.search(rf"^{re.escape(heading)}[\s,].*\((?P<unit>.+)\)\W*$", preamble, re.MULTILINE):
        return with_unit(meaning, line["unit"])
    if meaning.lacks_needed_unit and meaning.name != "price_per_kg":
        in_units = [with_unit(meaning, "".join(groups)) for groups in _UNIT_IN_TITLE.findall(preamble)]
        return next((each for each in in_units if each.conversion), meaning)
    return meaning


def _chosen_by_user(headings: list[str], columns: Mapping[str, str]) -> dict[int, Meaning | None]:
    """`Answers.columns` as meanings by place, counted from 0. An ignored column has None."""
    chosen = {}
    for column, words in columns.items():
        meaning = _chosen_meaning(words)
        for place, heading in enumerate(headings):
            spelt_alike = fold(column) != "" and fold(column) == fold(heading)
            if spelt_alike or column in (heading, str(place + 1)):
                chosen[place] = _as_chosen(meaning, heading)
    return chosen


def _chosen_meaning(words: str) -> Meaning | None:
    if words == IGNORE:
        return None
    if words == ATTRIBUTE:
        return AS_ATTRIBUTE
    if meaning := meaning_of(words):
        return meaning
    if words.startswith(DATE_OF):
        # An operation of the user's own.
        return Meaning(words, rank=SYNONYM_RANK)
    raise Refusal(_("{meaning} is not something that a column can mean.", meaning=words))


def _as_chosen(meaning: Meaning | None, heading: str) -> Meaning | None:
    """Giving the unit of one week or numbered cut leaves it one of several."""
    if meaning is None or meaning == AS_ATTRIBUTE:
        return meaning
    by_heading = meaning_of(heading)
    is_one_of_several = is_week(heading) or bool(by_heading and by_heading.is_one_of_several)
    return replace(meaning, is_chosen=True, is_one_of_several=is_one_of_several and meaning.name == "quantity_kg")
