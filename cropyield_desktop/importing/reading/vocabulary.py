"""What people call columns, operations, outcomes and crops, looked up in resources/vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

from cropyield_desktop.records.tables import CUTS, TABLES

OWN_NAME_RANK = 0
"""The rank of the product's own name for a column. Its synonyms count from 1, in the vocabulary's order."""
WEAK_RANK = 1000
"""Of the vocabulary's weak synonyms."""
# No word for a total is this long, so longer cells need not be folded.
_MAX_TOTAL_CHARACTERS = 20
_NUMERALS = {
    word: number
    for words in ("i ii iii iv v vi", "一 二 三 四 五 六", "first second third fourth fifth sixth")
    for number, word in enumerate(words.split(), 1)
}
ANY_NUMERAL = "|".join(_NUMERALS)
_NUMBERED_OPERATIONS = (
    # "Fertilizer 2", "fert-ii"
    re.compile(rf"(?P<name>.+?)[\s_#-]*(?P<number>\d+|(?<![a-z])(?:{ANY_NUMERAL}))"),
    # "2nd fertilizer", 第二次施肥
    re.compile(rf"第?(?P<number>\d+|{ANY_NUMERAL})(?:st|nd|rd|th|次)?[\s_]*(?P<name>.+)"),
)
# "Cut 2", "2nd cut", 第2刀, 第二次採收
_NUMBERED_CUT = re.compile(
    rf"(?:cut|cutting|pick|picking|harvest)(?P<after>\d+)"
    rf"|第?(?P<before>\d+|{ANY_NUMERAL})(?:st|nd|rd|th|次)?(?:cut|cutting|pick|picking|harvest|刀|採收|採|割)"
)
# A remark that is longer says more than which cut it is.
_MAX_CUT_CHARACTERS = 16


class ColumnName(NamedTuple):
    """The product's name for a column, and the rank of the wording by which it was found."""

    name: str
    rank: int


@cache
def vocabulary() -> dict[str, Any]:
    """The whole of vocabulary.toml, by section."""
    return tomllib.loads((resources.files("cropyield_resources") / "vocabulary.toml").read_text("utf-8"))


def fold(text: str) -> str:
    """Text without what people vary: case, width, spaces and punctuation."""
    # The weather bureau writes "humidity" with 溼, and people type 濕.
    plain = unicodedata.normalize("NFKC", text).casefold().replace("溼", "濕")
    return re.sub(r"[^\w%]|_", "", plain)


def column_named(text: str) -> ColumnName | None:
    """The column that the text names, if it names one. It must have no unit."""
    return _column_names().get(fold(text))


def operation_named(text: str) -> str | None:
    """The product's name for an operation, such as `fertilization_2` for "2nd fertilizer". None if it is unknown."""
    words = unicodedata.normalize("NFKC", text).casefold().strip()
    if name := synonym("operations", words):
        return name
    for pattern in _NUMBERED_OPERATIONS:
        match = pattern.fullmatch(words)
        name = synonym("operations", match["name"]) if match else None
        if match is None or name is None:
            continue
        if name in CUTS:
            # However many cuts are numbered, the last one ends the cycle.
            return name
        number = number_named(match["number"])
        return f"{name}_{number}"
    return None


def cut_number(text: str) -> int | None:
    """The number in a remark that only says which cut it is, or None."""
    match = _NUMBERED_CUT.fullmatch(fold(text)) if len(text) <= _MAX_CUT_CHARACTERS else None
    if match is None:
        return None
    return number_named(match["after"] or match["before"])


def number_named(text: str) -> int:
    """From digits, or from one of `ANY_NUMERAL`."""
    return _NUMERALS.get(text.casefold()) or int(text)


def synonym(section: str, text: str) -> str | None:
    """The entry of a section such as `outcomes` or `crops` that the text names."""
    return _synonyms(section).get(fold(text))


def crop_key(name: str) -> str:
    """The same for all names of one crop."""
    return synonym("crops", name) or fold(name) or name


def is_total(text: str) -> bool:
    """Whether the text is the label of a row of totals."""
    return len(text) < _MAX_TOTAL_CHARACTERS and not text[:1].isdigit() and fold(text) in _folded_totals()


def words_among(text: str, words: Iterable[str]) -> bool:
    """Whether the text holds any of these, and not just as part of a longer English word."""
    plain = " ".join(re.findall(r"[a-z]+|[^\W_a-z]+", unicodedata.normalize("NFKC", text).casefold()))
    return any(re.search(rf"(?<![a-z]){re.escape(word)}s?(?![a-z])", plain) for word in words)


@cache
def _column_names() -> dict[str, ColumnName]:
    synonyms = vocabulary()["columns"]
    names = {
        fold(word): ColumnName(name, WEAK_RANK)
        for name, words in vocabulary()["weak_columns"].items()
        for word in words
    }
    for name, words in synonyms.items():
        for rank, word in enumerate(words, 1):
            names[fold(word)] = ColumnName(name, rank)
    stored_names = [name for table in TABLES.values() for name in table.names]
    for name in (*stored_names, *synonyms):
        if " " not in name:
            names[fold(name)] = ColumnName(name, OWN_NAME_RANK)
    return names


@cache
def _synonyms(section: str) -> dict[str, str]:
    return {fold(word): name for name, words in vocabulary()[section].items() for word in (name, *words)}


@cache
def _folded_totals() -> set[str]:
    return {fold(word) for word in vocabulary()["totals"]}
