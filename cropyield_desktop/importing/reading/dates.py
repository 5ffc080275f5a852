"""Dates as people write them. The order of day, month and year is settled for a whole file, never cell by cell."""

import re
import unicodedata
from datetime import date, datetime, timedelta

import numpy as np

from cropyield_desktop.importing.answers import Question
from cropyield_desktop.runtime.messages import _

ORDERS = ("dmy", "mdy", "ymd", "roc")
YEARS = range(1900, 2201)
_ROC_OFFSET_YEARS = 1911
_EXCEL_EPOCH = datetime(1899, 12, 30)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(
    r"[t\s,]\s*(上午|下午)?\s*(\d{1,2}):(\d\d)(?::\d\d(?:\.\d+)?)?\s*([ap]m)?\s*(?:z|utc|[+-]\d\d:?\d\d)?$"
)
_WEEKDAY = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|\((?:週|星期)?[一二三四五六日]\)|星期[一二三四五六日]"
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|中華民國|民國|西元|^'")


def parse_moment(text: str, order: str) -> datetime | None:
    """The date with any time of day, or None. `order` matters only where the text leaves it open."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    elapsed = timedelta()
    if time := _TIME.search(text):
        half = time[1] or time[4]
        hour = int(time[2]) % 12 + 12 * (half in ("pm", "下午")) if half else int(time[2])
        text, elapsed = text[: time.start()], timedelta(hours=hour, minutes=int(time[3]))
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):
        return _EXCEL_EPOCH + timedelta(minutes=round(float(text) * 1440))
    if packed := re.fullmatch(r"(\d{3,4})(\d\d)(\d\d)(\d\d)?", text):
        text, elapsed = "-".join(packed.groups()[:3]), timedelta(hours=int(packed[4])) if packed[4] else elapsed
    if "年" in text and order != "ymd":
        order = "roc"
    parts = re.findall(r"[^\s/.,\-–年月日]+", _FILLER.sub("", _WEEKDAY.sub("", text)))
    try:
        moment = datetime(*_year_month_day(parts, order))
    except (ValueError, OverflowError):
        return None
    return moment + elapsed if moment.year in YEARS else None


def parse_moments(texts: np.ndarray, order: str) -> np.ndarray:
    return np.array([parse_moment(text, order) for text in texts], "datetime64[s]")


def date_order(texts: list[str]) -> str:
    """The one order that reads most of the texts. Asks where several read as many, but differently."""
    open_texts = [text for text in texts if text and not re.match(r"\d{3}", text)]
    readings = {order: [parse_moment(text, order) for text in open_texts] for order in ORDERS}
    # Two-digit Republic of China years give way to three-digit ones in 2011, so those settle the rest.
    if any(re.match(r"[01]\d\d\D", text) for text in texts):
        return "roc"
    fewest = min(moments.count(None) for moments in readings.values())
    best, *rivals = (order for order in ORDERS if readings[order].count(None) == fewest)
    for rival in rivals:
        for text, one, other in zip(open_texts, readings[best], readings[rival], strict=True):
            if one and other and one != other:
                question = _(
                    "The date {text} could be {one} or {other}.", text=text, one=one.date(), other=other.date()
                )
                raise Question(question, "date_order", "|".join([best, *rivals]))
    return best


def _year_month_day(parts: list[str], order: str) -> tuple[int, int, int]:
    first, second, third = parts
    if first.isalpha():
        order = "mdy"
    elif len(first) > 2:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"
    year, month, day = {"dmy": (third, second, first), "mdy": (third, first, second)}.get(order, parts)
    if len(day) > 2 or len(year) < 2:
        raise ValueError(parts)
    return _full_year(year, order), _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month), int(day)


def _full_year(text: str, order: str) -> int:
    year = int(text)
    if len(text) > 3:
        return year
    if len(text) == 3 or order == "roc":
        # Outside these years it is far more likely a slip than a record.
        return year + _ROC_OFFSET_YEARS if 60 <= year <= 160 else 0
    return year + (2000 if year <= date.today().year % 100 + 10 else 1900)
