"""Finding a sheet's header, among titles and in one row or two, and what each column means."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from cropyield_desktop.importing.answers import Answers
from cropyield_desktop.importing.reading.dates import looks_like_date
from cropyield_desktop.importing.reading.kinds import kind_of_table, meanings_in_kind, names_in
from cropyield_desktop.importing.reading.meanings import (
    AS_ATTRIBUTE,
    ATTRIBUTE,
    DATE_OF,
    IGNORE,
    Meaning,
    meaning_of,
    quantity_of,
    with_unit,
)
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.vocabulary import Source, fold, source_of
from cropyield_desktop.runtime.messages import Refusal, _

# Room for NASA POWER's preamble, which has a line for each variable. The number is a judgement.
_ROWS_SEARCHED = 80
# A title may happen to hold one or two known words. A row with this many is a header.
_MIN_MEANINGS_IN_UPPER_ROW = 3
# A title fills one cell. A table's row fills more of its first few.
_LEADING_CELLS = 3
_BLANKS = " \t\r\n\xa0\u3000\ufeff"
_LETTER = re.compile(r"[^\W\d]")
_NUMBER_OR_DATE = re.compile(r"[\d\s.,/-]+")


@dataclass(frozen=True)
class Header:
    """What stands above a sheet's data. An empty sheet has one with no headings."""

    last_row: int = 0
    """The data begins after it."""
    headings: list[str] = field(default_factory=list)
    """Each column's text, which may be empty."""
    kind: str | None = None
    """One of `KINDS`, or None where the sheet is no table that can be imported."""
    meanings: list[Meaning | None] = field(default_factory=list)
    """For each column. An attribute has `AS_ATTRIBUTE`, and a column that is not used has None."""
    preamble: str = ""
    """The lines above it."""
    source: Source = field(default_factory=Source)

    @property
    def layout(self) -> str:
        """A key that is the same for all files with these headings. Workspaces store answers under it."""
        folded = "\n".join(fold(heading) for heading in self.headings).strip()
        return hashlib.sha256(folded.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class _Row:
    """One of a sheet's first rows, read as if it were the header."""

    number: int
    texts: list[str]
    meanings: list[Meaning | None]


def find_header(sheet: Sheet, answers: Answers) -> Header:
    """The row, or two, that most resembles a header, read with the user's answers about its kind and columns."""
    rows = _first_rows(sheet)
    if not rows:
        return Header()
    top = _top_row(rows)
    header_row = _joined_with_next(top, rows.get(top.number + 1))
    headings = header_row.texts
    preamble = "\n".join(",".join(filter(None, row.texts)) for row in rows.values() if row.number < top.number)
    source = source_of(headings)

    chosen = _chosen_by_user(headings, answers.columns)
    meanings = []
    for place, heading in enumerate(headings):
        if place in chosen:
            meanings.append(chosen[place])
        elif fold(heading) in source.columns:
            meanings.append(meaning_of(source.columns[fold(heading)]))
        else:
            meanings.append(_with_unit_from_preamble(header_row.meanings[place], heading, preamble))
    kind = answers.kind or kind_of_table(headings, meanings)
    if kind:
        meanings = meanings_in_kind(kind, headings, meanings, chosen)
    return Header(
        last_row=header_row.number, headings=headings, kind=kind, meanings=meanings, preamble=preamble, source=source
    )


def _first_rows(sheet: Sheet) -> dict[int, _Row]:
    """By number, without the empty ones."""
    rows = {}
    for number, *cells in sheet.cells.head(_ROWS_SEARCHED).itertuples():
        texts = [cell.strip(_BLANKS) for cell in cells]
        if any(texts):
            meanings = [meaning_of(text) if _LETTER.search(text) else None for text in texts]
            rows[number] = _Row(number, texts, meanings)
    return rows


def _top_row(rows: dict[int, _Row]) -> _Row:
    """The header's first row: the likeliest of all, or the one above it if that is a header too."""
    likeliest = max(rows.values(), key=_likeness_to_header)
    above = rows.get(likeliest.number - 1)
    if above and sum(map(bool, above.meanings)) >= _MIN_MEANINGS_IN_UPPER_ROW:
        return above
    return likeliest


def _likeness_to_header(row: _Row) -> tuple[bool, int, bool]:
    """A key that sorts rows by their signs of being a header, the surest sign first."""
    makes_a_table = kind_of_table(row.texts, row.meanings) is not None
    known_names = len(names_in(row.meanings))
    if known_names == 1:
        # One known word may be a value, such as "harvest".
        known_names = 0
    is_more_than_a_title = sum(map(bool, row.texts[:_LEADING_CELLS])) > 1
    return makes_a_table, known_names, is_more_than_a_title


def _joined_with_next(top: _Row, below: _Row | None) -> _Row:
    """The whole header as one row, which has the number of its last."""
    if not any(top.meanings) and any(looks_like_date(text) for text in top.texts):
        # The sheet has no header: this is its first row of data.
        return _Row(top.number - 1, [""] * len(top.texts), top.meanings)
    if below is None:
        return top
    meanings = _with_other_language(top, below) or _with_row_of_units(top, below)
    return _Row(below.number, top.texts, meanings) if meanings else top


def _with_other_language(top: _Row, below: _Row) -> list[Meaning | None] | None:
    """The meanings of both rows, if the lower says the same in other words. One with a unit is kept."""
    pairs = list(zip(top.meanings, below.meanings, strict=True))
    agreeing = [upper for upper, lower in pairs if upper and lower and upper.name == lower.name]
    if len(agreeing) <= 1:
        return None
    return [upper if lower is None or (upper and upper.unit) else lower for upper, lower in pairs]


def _with_row_of_units(top: _Row, below: _Row) -> list[Meaning | None] | None:
    """The upper row's meanings in the lower row's units, if it holds a known unit and no data."""
    if any(_NUMBER_OR_DATE.fullmatch(text) for text in below.texts):
        return None
    meanings = list(top.meanings)
    has_known_unit = False
    for place, (meaning, text) in enumerate(zip(top.meanings, below.texts, strict=True)):
        if meaning and text and quantity_of(meaning.name):
            in_unit = with_unit(meaning, text.strip("()[]"))
            has_known_unit |= in_unit.conversion is not None
            meanings[place] = in_unit
    return meanings if has_known_unit else None


def _with_unit_from_preamble(meaning: Meaning | None, heading: str, preamble: str) -> Meaning | None:
    """NASA POWER lists each column's unit in the lines above the table."""
    if meaning is None or meaning.states_unit:
        return meaning
    line = re.search(rf"^{re.escape(heading)}[\s,].*\((?P<unit>.+)\)\W*$", preamble, re.MULTILINE)
    return with_unit(meaning, line["unit"]) if line else meaning


def _chosen_by_user(headings: list[str], columns: Mapping[str, str]) -> dict[int, Meaning | None]:
    """`Answers.columns` as meanings by place, counted from 0. An ignored column has None."""
    chosen = {}
    for column, words in columns.items():
        meaning = _chosen_meaning(words)
        for place, heading in enumerate(headings):
            spelt_alike = fold(column) != "" and fold(column) == fold(heading)
            if spelt_alike or column in (heading, str(place + 1)):
                chosen[place] = meaning
    return chosen


def _chosen_meaning(words: str) -> Meaning | None:
    if words == IGNORE:
        return None
    if words == ATTRIBUTE:
        return AS_ATTRIBUTE
    if meaning := meaning_of(words):
        return meaning
    if words.startswith(DATE_OF):
        # An operation of the user's own, ranked as any synonym is.
        return Meaning(words, rank=1)
    raise Refusal(_("{meaning} is not something that a column can mean.", meaning=words))
