"""Tables whose columns are parted by spaces. Where they line up, a blank cell shifts none of the others."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from cropyield_desktop.importing.reading.sheets import check_size

# A time such as 1:00 PM is one word.
_WORD = re.compile(r"\d\d?:\d\d(?::\d\d)? [aApP][mM]?(?!\S)|\S+")
# A number, a date or a time, or the dashes that stand for a missing one.
_FIGURE = re.compile(r"[-+.]?\d[\d:.,/T-]*(?: ?[aApP][mM]?)?|-+")
_WITH_DECIMAL_COMMA = re.compile(r"(?<!\S)-?\d+,\d{1,3}(?!\S)")
# These are judgements.
_MIN_FIGURES_IN_ROW = 2
_MIN_SHARE_OF_LINES = 0.15
_ROWS_MEASURED = 2000
_LONGEST_LINE = 2000


def is_spaced(lines: list[str]) -> bool:
    """Whether these first lines of a file are of such a table."""
    filled = [line for line in lines[:_ROWS_MEASURED] if line.strip()]
    return sum(map(_is_row_of_figures, filled)) > _MIN_SHARE_OF_LINES * len(filled)


def spaced_cells(lines: list[str]) -> pd.DataFrame:
    """A row for each line, numbered from 1. One that cannot be parted for certain is left whole, in its first cell."""
    check_size(len(lines), 1)
    measured = [line for line in lines[:_ROWS_MEASURED] if _is_row_of_figures(line)]
    word_counts = Counter(len(_WORD.findall(line)) for line in measured)
    spans = _filled_spans(measured)
    is_lined_up = len(spans) >= max(word_counts) and all(_has_word_to_a_span(line, spans) for line in measured)
    width = len(spans) if is_lined_up else word_counts.most_common(1)[0][0]
    check_size(len(lines), width)

    rows = []
    for line in lines:
        words = _WORD.findall(line)
        if len(words) == width:
            rows.append(words)
        elif is_lined_up:
            rows.append(_by_place(line, spans))
        else:
            rows.append([line.strip()] + [""] * (width - 1))
    return pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object)


def _is_row_of_figures(line: str) -> bool:
    """Whether most of its words are figures, and no other delimiter parts them."""
    if len(line) > _LONGEST_LINE or re.search(r"[\t;|,]", _WITH_DECIMAL_COMMA.sub("", line)):
        return False
    words = _WORD.findall(line)
    figure_count = sum(bool(_FIGURE.fullmatch(word)) for word in words)
    return figure_count >= _MIN_FIGURES_IN_ROW and 2 * figure_count > len(words)


def _filled_spans(lines: list[str]) -> np.ndarray:
    """Span × 2: the start and end of each stretch of places in which some line has a word."""
    is_filled = np.zeros(max(map(len, lines)), bool)
    for line in lines:
        for word in _WORD.finditer(line):
            is_filled[word.start() : word.end()] = True
    return np.flatnonzero(np.diff(is_filled, prepend=False, append=False)).reshape(-1, 2)


def _has_word_to_a_span(line: str, spans: np.ndarray) -> bool:
    starts = [word.start() for word in _WORD.finditer(line)]
    return len(set(np.searchsorted(spans[:, 1], starts))) == len(starts)


def _by_place(line: str, spans: np.ndarray) -> list[str]:
    """Each word goes to the span that it overlaps most, or else lies nearest to."""
    cells = [""] * len(spans)
    for word in _WORD.finditer(line):
        overlaps = np.minimum(spans[:, 1], word.end()) - np.maximum(spans[:, 0], word.start())
        place = overlaps.argmax()
        cells[place] = f"{cells[place]} {word[0]}".strip()
    return cells
