"""Loggers, weather services and farm programs, as resources/sources.toml declares them."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from typing import Literal

from cropyield_desktop.importing.reading.meanings import SYNONYM_RANK, Meaning, meaning_of


@dataclass(frozen=True)
class Signs:
    """What shows a file to be of some source. All must hold."""

    headings: list[str] = field(default_factory=list)
    """Each must match one heading."""
    text: str = ""
    """Is found in the first rows, written with commas."""
    file: str = ""
    """Is found in the file's name."""

    def hold_for(self, headings: list[str], text: str, file_name: str) -> bool:
        """Whether they do for this header of this file."""
        has_headings = all(any(matches(pattern, heading) for heading in headings) for pattern in self.headings)
        return has_headings and bool(found(self.text, text)) and bool(found(self.file, file_name))


@dataclass(frozen=True)
class Source:
    """The conventions of one kind of file. docs/files.md describes each field. By default there are none."""

    signs: list[Signs] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    only_these_columns: bool = False
    lower_rows_name_columns: bool = False
    stations_above_columns: bool = False
    station: str | None = None
    passed_over: str | None = None
    asks_units: bool = False
    may_leave_out: list[str] = field(default_factory=list)
    missing: dict[str, list[float]] = field(default_factory=dict)
    trace: list[float] = field(default_factory=list)
    flag_heading: str | None = None
    flagged: str = ""
    stamps_end: Literal["all", "sums"] | None = None
    always_has_times: bool = False
    is_utc: bool = False
    utc_if: str | None = None

    def meaning_of(self, heading: str) -> Meaning | None:
        """What a heading means in its files. Of two that mean the same, the one declared first is preferred."""
        for rank, (pattern, wording) in enumerate(self.columns.items(), SYNONYM_RANK):
            if (match := matches(pattern, heading)) and (meaning := meaning_of(match.expand(wording))):
                return meaning if meaning.is_weak else replace(meaning, rank=rank)
        return None if self.only_these_columns else meaning_of(heading)


NO_SOURCE = Source()


def source_of(headings: list[str], text: str, file_name: str) -> Source:
    """The first whose signs hold, given a file's name, the text of its first rows, and what may be its header."""
    for source in _sources():
        if any(signs.hold_for(headings, text, file_name) for signs in source.signs):
            return source
    return NO_SOURCE


def matches(pattern: str, text: str) -> re.Match[str] | None:
    """A declaration's pattern against the whole of a heading or cell."""
    return _compiled(pattern).fullmatch(" ".join(text.split()))


def found(pattern: str, text: str) -> re.Match[str] | None:
    """A declaration's pattern anywhere in some lines."""
    return _compiled(pattern).search(text)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.MULTILINE)


@cache
def _sources() -> list[Source]:
    declarations = tomllib.loads((resources.files("cropyield_resources") / "sources.toml").read_text("utf-8"))
    return [Source(**entry | {"signs": [Signs(**each) for each in entry["signs"]]}) for entry in declarations.values()]
