"""The days of the week on which an order is delivered. They are stored as "Mon Wed Fri"."""

import re
import unicodedata

from cropyield_desktop.runtime.messages import _, listed

WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# In the same order, and each with its longest spelling first. T and S alone could each be two days.
_SPELLINGS = (
    r"mon(?:days?)?|mo|m|一|1",
    r"tue(?:sdays?|s)?|tu|二|2",
    r"wed(?:nesdays?|s)?|we|w|三|3",
    r"thu(?:rsdays?|rs?)?|th|四|4",
    r"fri(?:days?)?|fr|f|五|5",
    r"sat(?:urdays?)?|sa|六|6",
    r"sun(?:days?)?|su|日|天|7",
)
_SPANS = {r"daily|every ?day|每[日天]|天天": "mon-sun", r"weekdays|平日": "mon-fri", r"weekends?|[週周]末": "sat-sun"}
_FILLER = re.compile(r"每|[週周]|星期|禮拜|\band\b|\bevery\b|[\s,.;/&+、及和與]")
_THROUGH = re.compile(r"\bto\b|[-–~至到]")
_DAY_OR_DASH = re.compile("|".join([*(f"({spelling})" for spelling in _SPELLINGS), "-"]))


def weekdays_in(text: str) -> str | None:
    """The stored form of days as people write them, such as 一三五 or "Mon-Fri". None if the text is anything else."""
    text = unicodedata.normalize("NFKC", text).casefold()
    for words, span in _SPANS.items():
        text = re.sub(words, span, text)
    text = _THROUGH.sub("-", _FILLER.sub(" ", text))
    if _DAY_OR_DASH.sub("", text).strip():
        return None
    days: list[int] = []
    is_end_of_span = False
    for match in _DAY_OR_DASH.finditer(text):
        if match.lastindex is None:
            is_end_of_span = True
            continue
        day = match.lastindex - 1
        if is_end_of_span and days:
            days += [(days[-1] + step) % len(WEEKDAYS) for step in range((day - days[-1]) % len(WEEKDAYS))]
        days.append(day)
        is_end_of_span = False
    return " ".join(WEEKDAYS[day] for day in sorted(set(days))) or None


def weekdays_in_words(stored: str) -> str:
    """In the office's language, and in a form that `weekdays_in` reads back."""
    words = (_("Mon"), _("Tue"), _("Wed"), _("Thu"), _("Fri"), _("Sat"), _("Sun"))
    return listed(word for day, word in zip(WEEKDAYS, words, strict=True) if day in stored)
