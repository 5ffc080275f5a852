"""Which of a sheet's rows are its header: one among titles, two stacked, or one with units or a translation below."""

import re
from dataclasses import dataclass, replace

from cropyield_desktop.importing.reading.dates import could_be_date
from cropyield_desktop.importing.reading.kinds import kind_of_table, sure_names_in
from cropyield_desktop.importing.reading.meanings import (
    DATE_OF,
    DATES_OF_CUTS,
    Meaning,
    meaning_of,
    with_unit,
)
from cropyield_desktop.importing.reading.numbers import split_amount
from cropyield_desktop.importing.reading.sheets import Sheet
from cropyield_desktop.importing.reading.sources import NO_SOURCE, Source, source_of
from cropyield_desktop.importing.reading.units import conversion_of, quantity_of
from cropyield_desktop.importing.reading.weeks import is_week, with_weeks
from cropyield_desktop.runtime.messages import Refusal, _

# Room for the preambles of NASA POWER and KNMI, which have a line for each variable and station. A judgement.
_ROWS_SEARCHED = 150
_BLANKS = " \t\r\n\xa0\u3000\ufeff"
_LETTER = re.compile(r"[^\W\d]")
_FIGURE = re.compile(r"[-+]?[\d.,][\d\s.,/:%-]*(?:T[\d:.+Z-]+)?")
_RULE = re.compile(r"[-=_#\s]*")
_STATED_ROWS = re.compile(r"\s*(\d{1,7})\s*(?:[-–~]\s*(\d{1,7})\s*)?")
_UNIT_AT_END = re.compile(r"(?P<name>.*?)\s*(?P<unit>[(（][^()（）]*[)）])")
_NAMES = ("plot", "crop", "cycle")
# These mean the same under any group's heading. A weight or a temperature may be that of the seed or the soil.
_MEANINGS_IN_ANY_GROUP = (*_NAMES, "variety", "area_ha", "grower", "status", "outcome", "unit")


@dataclass(frozen=True)
class HeaderRows:
    """One or more rows, read as a header."""

    first: int
    last: int
    """The data begins after it. In a sheet with no header, it is the row before the first."""
    headings: list[str]
    meanings: list[Meaning | None]
    source: Source = NO_SOURCE

    @property
    def kind(self) -> str | None:
        """Of the table that they would head. A row of data heads none, though it may hold a word such as "sowing"."""
        if any(_is_figure(text) and not is_week(text) and could_be_date(text) for text in self.headings):
            return None
        return kind_of_table(self.headings, self.meanings)

    @property
    def understood_count(self) -> int:
        """How many different things its columns are known to hold."""
        meanings = [meaning for meaning in self.meanings if meaning and not meaning.is_weak]
        repeats = [meaning for meaning in meanings if meaning.is_one_of_several or meaning.name in DATES_OF_CUTS]
        return len(sure_names_in(self.meanings)) + max(len(repeats) - 1, 0)


class FirstRows:
    """The top of a sheet, where its header is sought."""

    def __init__(self, sheet: Sheet, last_row: int = 0) -> None:
        self._file_name = sheet.path.name
        self._width = sheet.cells.shape[1]
        self._texts: dict[int, list[str]] = {}
        """By number, without empty rows and ruled lines."""
        self._rules = set()
        for number, *cells in sheet.cells.iloc[: max(_ROWS_SEARCHED, last_row)][-_ROWS_SEARCHED:].itertuples():
            texts = [cell.strip(_BLANKS) for cell in cells]
            if not _RULE.fullmatch("".join(texts)):
                self._texts[number] = texts
            elif any(texts):
                self._rules.add(number)
        self._text = self.text_above(max(self._texts, default=0) + 1)

    def text_above(self, row: int) -> str:
        """A line for each row, with commas between its filled cells."""
        return "\n".join(",".join(filter(None, texts)) for number, texts in self._texts.items() if number < row)

    def likeliest_header(self) -> HeaderRows | None:
        """None in an empty sheet."""
        if not self._texts:
            return None
        header = self._best_among(list(self._texts))
        if header.kind is None and any(_is_figure(text) and could_be_date(text) for text in header.headings):
            return self._no_header(header.first)
        return self._with_lower_rows(header)

    def stated_header(self, first: int, last: int) -> HeaderRows:
        """The rows that the user chose."""
        numbers = [number for number in self._texts if first <= number <= last]
        if not numbers:
            return self._no_header(last + 1)
        header = self._best_among(numbers)
        if header.first == header.last and len(numbers) > 1:
            stacked = self._stacked(*numbers[-2:], spans=True)
            if header.kind is None or stacked.understood_count >= header.understood_count:
                header = stacked
        return replace(header, first=first, last=last)

    def _best_among(self, numbers: list[int]) -> HeaderRows:
        widest = max(sum(map(bool, self._texts[number])) for number in numbers)

        def likeness(header: HeaderRows) -> tuple[bool, bool, int, bool]:
            # One known word may be a value, such as "harvest". A title fills few cells.
            count = header.understood_count
            is_wide = 2 * sum(map(bool, header.headings)) > widest
            return header.source is not NO_SOURCE, header.kind is not None, count if count > 1 else 0, is_wide

        singles = {number: self._read(number, number, self._texts[number]) for number in numbers}
        best = max(singles.values(), key=likeness)
        above, below = singles.get(best.first - 1), singles.get(best.first + 1)
        if both := _in_two_languages(above, best) or _in_two_languages(best, below):
            return both
        candidates = [_with_row_of_units(best, below) or best]
        for upper, lower in ((best, below), (above, best)):
            if upper and lower and _may_be_stacked(upper, lower):
                candidates += [self._stacked(upper.first, lower.first, spans=spans) for spans in (True, False)]
        return max(candidates, key=lambda header: likeness(header)[:-1])

    def _read(self, first: int, last: int, headings: list[str]) -> HeaderRows:
        if not any(_LETTER.search(text) and not text[0].isdigit() for text in headings):
            return HeaderRows(first, last, headings, [None] * len(headings))
        source = source_of(headings, self._text, self._file_name)
        meanings = [source.meaning_of(text) if _LETTER.search(text) else None for text in headings]
        return HeaderRows(first, last, headings, with_weeks(headings, meanings), source)

    def _stacked(self, upper: int, lower: int, *, spans: bool) -> HeaderRows:
        """With `spans`, an upper cell goes on over the empty ones beside it, as a merged one does."""
        headings = []
        group = ""
        for above, below in zip(self._texts[upper], self._texts[lower], strict=True):
            group = above or (group if spans and below else "")
            headings.append(_joined(group, below))
            # A heading that fills both rows is no group's.
            if below in ("", above):
                group = ""
        return self._read(upper, lower, headings)

    def _no_header(self, first_row_of_data: int) -> HeaderRows:
        """Its source may be known by the file's name, and say what the columns are."""
        source = source_of([], self._text, self._file_name)
        headings = source.headings[: self._width] + [""] * (self._width - len(source.headings))
        meanings = [source.meaning_of(heading) if heading else None for heading in headings]
        return HeaderRows(first_row_of_data, first_row_of_data - 1, headings, meanings, source)

    def _with_lower_rows(self, header: HeaderRows) -> HeaderRows:
        """With the ruled lines below it. A station's data has figures, so there any row without is header too."""
        is_weather = header.kind == "weather"
        first_of_data = next(
            (
                number
                for number, texts in self._texts.items()
                if number > header.last and (not is_weather or any(text[:1].isdigit() for text in texts))
            ),
            header.last + 1,
        )
        lower = [number for number in sorted({*self._texts, *self._rules}) if header.last < number < first_of_data]
        if header.source.lower_rows_name_columns:
            rows = [self._texts[number] for number in range(header.first, first_of_data) if number in self._texts]
            headings = [" ".join(filter(None, stack)) for stack in zip(*rows, strict=True)]
            header = replace(header, headings=headings, meanings=list(map(header.source.meaning_of, headings)))
        return replace(header, last=max(lower, default=header.last))


def stated_rows(text: str) -> tuple[int, int]:
    """The first and last row of an answer such as 3 or 3-4."""
    match = _STATED_ROWS.fullmatch(text)
    if match is None or int(match[2] or match[1]) < int(match[1]):
        raise Refusal(_("Give the header's rows as 3 or 3-4, or as 0 if there is no header."))
    return int(match[1]), int(match[2] or match[1])


def _is_figure(text: str) -> bool:
    """A number or a date, or an amount with its unit."""
    if _FIGURE.fullmatch(text):
        return True
    amount = split_amount(text)
    return amount is not None and (not amount.unit or conversion_of("weight", amount.unit) is not None)


def _may_be_stacked(upper: HeaderRows, lower: HeaderRows) -> bool:
    """Figures are data, unless they number weeks or cuts in a row that names no plot or crop of its own."""
    if not any(map(_is_figure, lower.headings)):
        return True
    if "plot" in sure_names_in(lower.meanings):
        return True
    under_names = [
        below in ("", above)
        for above, below, meaning in zip(upper.headings, lower.headings, upper.meanings, strict=True)
        if meaning and meaning.name in _NAMES
    ]
    return bool(under_names) and all(under_names)


def _joined(group: str, heading: str) -> str:
    """A column's heading under that of its group, with the group's unit at the end."""
    if group in ("", heading) or not heading:
        return group or heading
    with_own_unit = _UNIT_AT_END.fullmatch(group)
    joined = f"{with_own_unit['name']} {heading} {with_own_unit['unit']}" if with_own_unit else f"{group} {heading}"
    alone = meaning_of(heading)
    stands_alone = alone and (alone.name in _MEANINGS_IN_ANY_GROUP or alone.name.startswith(DATE_OF))
    return heading if stands_alone and meaning_of(joined) is None else joined


def _in_two_languages(upper: HeaderRows | None, lower: HeaderRows | None) -> HeaderRows | None:
    """Both rows, if the lower says the same in other words. A meaning with a unit is kept."""
    if upper is None or lower is None:
        return None
    pairs = list(zip(upper.meanings, lower.meanings, upper.headings, lower.headings, strict=True))
    # A cell that is merged over both rows is the same in each.
    agreeing = [
        one for one, other, above, below in pairs if one and other and one.name == other.name and above != below
    ]
    if len(agreeing) <= 1:
        return None
    meanings = [one if other is None or (one and one.unit) else other for one, other, _above, _below in pairs]
    source = lower.source if upper.source is NO_SOURCE else upper.source
    return replace(upper, last=lower.last, meanings=meanings, source=source)


def _with_row_of_units(upper: HeaderRows, lower: HeaderRows | None) -> HeaderRows | None:
    """The upper row's meanings in the lower row's units, if it holds a known unit and no data."""
    if lower is None or any(text[:1].isdigit() and not text.startswith("0.1 ") for text in lower.headings):
        return None
    meanings = list(upper.meanings)
    has_known_unit = False
    for place, (meaning, text) in enumerate(zip(upper.meanings, lower.headings, strict=True)):
        if meaning and text and quantity_of(meaning.name):
            in_unit = with_unit(meaning, text.strip("()[]（）"))
            has_known_unit |= in_unit.conversion is not None
            meanings[place] = meaning if meaning.unit and in_unit.conversion is None else in_unit
    return replace(upper, last=lower.last, meanings=meanings) if has_known_unit else None
