"""Numbers as people write them: either decimal mark, thousands marks, full-width digits."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

_GROUP_SPACES = re.compile(r"(?<=\d)[ '’](?=\d{3}(?!\d))")
_PATTERNS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}}|\d+)(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d+)?"
    )
    for decimal, mark, group in ((".", r"\.", ","), (",", ",", r"\."))
}


def parse_number(text: str, decimal: str) -> float:
    """The number, or NaN where the text is not one."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    text = _GROUP_SPACES.sub("", text.strip().removeprefix("'"))
    if not _PATTERNS[decimal].fullmatch(text):
        return math.nan
    number = float(text.replace("," if decimal == "." else ".", "").replace(",", "."))
    return number if math.isfinite(number) else math.nan


def parse_numbers(texts: np.ndarray, decimal: str) -> np.ndarray:
    return np.array([parse_number(text, decimal) for text in texts], float)


def decimal_evidence(texts: Iterable[str]) -> tuple[str | None, str | None]:
    """The decimal mark that most of the telling values show, and a value that reads differently with each mark."""
    votes, ambiguous = 0, None
    for text in texts:
        if "." not in text and "," not in text:
            continue
        point, comma = parse_number(text, "."), parse_number(text, ",")
        if math.isnan(point) != math.isnan(comma):
            votes += 1 if math.isnan(comma) else -1
            if abs(votes) > 50:
                break
        elif not math.isnan(point):
            ambiguous = text
    return ("." if votes > 0 else "," if votes < 0 else None), ambiguous
