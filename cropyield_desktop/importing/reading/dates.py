"""Dates as people write them. The order of day, month and year is settled for a whole sheet, never cell by cell."""

import re
import unicodedata
from datetime import datetime, timedelta

import numpy as np

from cropyield_desktop.importing.answers import DATE_ORDERS, Question
from cropyield_desktop.records.days import FIRST_YEAR, LAST_YEAR
from cropyield_desktop.runtime.messages import _

# Republic of China (ROC) year 1 was 1912.
ROC_OFFSET_YEARS = 1911
# 1971 to 2071. Outside them, a short year is far more likely a slip than a record.
_LIKELY_ROC_YEARS = range(60, 161)
# A two-digit year further ahead than any plan is the last century's. The number is a judgement.
_MAX_YEARS_AHEAD = 10

# Excel counts days from here. Five digits from 20000 to 79999 are the years 1954 to 2119.
_EXCEL_EPOCH = datetime(1899, 12, 30)
_EXCEL_SERIAL = re.compile(r"[2-7]\d{4}(\.\d+)?")
_MINUTES_IN_DAY = 24 * 60
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# 20240301, 1130301 or 2024030114.
_PACKED = re.compile(r"(?P<year>\d{3,4})(?P<month>\d\d)(?P<day>\d\d)(?P<hour>\d\d)?")
# Seconds and a time zone are allowed, and dropped.
_TIME_OF_DAY = re.compile(
    r"[t\s,]\s*(?P<chinese_half>上午|下午)?\s*(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?"
    r"\s*(?P<half>[ap]m)?\s*(?:z|utc|[+-]\d\d:?\d\d)?$"
)
_WEEKDAY = re.compile(
    r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|\((?:週|星期)?[一二三四五六日]\)|星期[一二三四五六日]"
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|中華民國|民國|西元|^'")
_PART_OF_DATE = re.compile(r"[^\s/.,\-–年月日]+")


def parse_moment(text: str, order: str, this_year: int) -> datetime | None:
    """The date with any time of day, or None.

    `order` matters only where the text leaves it open, and `this_year` only for the century of a two-digit year.
    """
    text = unicodedata.normalize("NFKC", text).strip().lower()
    text, time_of_day = _split_off_time(text)
    if _EXCEL_SERIAL.fullmatch(text):
        return _EXCEL_EPOCH + timedelta(minutes=round(float(text) * _MINUTES_IN_DAY))
    if packed := _PACKED.fullmatch(text):
        text = "-".join(packed.group("year", "month", "day"))
        if packed["hour"]:
            time_of_day = timedelta(hours=int(packed["hour"]))
    if "年" in text and order != "ymd":
        order = "roc"
    parts = _PART_OF_DATE.findall(_FILLER.sub("", _WEEKDAY.sub("", text)))
    try:
        midnight = _date_from_parts(parts, order, this_year)
    except (ValueError, OverflowError):
        return None
    return midnight + time_of_day if FIRST_YEAR <= midnight.year <= LAST_YEAR else None


def parse_moments(texts: np.ndarray, order: str, this_year: int) -> np.ndarray:
    """A datetime64 for each text, NaT where it is no date."""
    return np.array([parse_moment(text, order, this_year) for text in texts], "datetime64[s]")


def looks_like_date(text: str) -> bool:
    """Whether the text is a date, when read with its year first unless it shows otherwise."""
    # Either century will do for this.
    return parse_moment(text, "ymd", this_year=2000) is not None


def date_order(texts: list[str], this_year: int) -> str:
    """The one of `DATE_ORDERS` that reads most of the texts. Asks where several read as many, but differently."""
    # Two-digit ROC years give way to three-digit ones in 2011, so those settle the rest.
    if any(re.match(r"[01]\d\d\D", text) for text in texts):
        return "roc"
    # A text that begins with three digits begins with its year, in any order.
    open_texts = [text for text in texts if text and not re.match(r"\d{3}", text)]
    moments = {order: [parse_moment(text, order, this_year) for text in open_texts] for order in DATE_ORDERS}
    failures = {order: moments[order].count(None) for order in DATE_ORDERS}
    best, *rivals = [order for order in DATE_ORDERS if failures[order] == min(failures.values())]
    for rival in rivals:
        for text, one, other in zip(open_texts, moments[best], moments[rival], strict=True):
            if one and other and one != other:
                question = _(
                    "The date {text} could be {one} or {other}.", text=text, one=one.date(), other=other.date()
                )
                raise Question(question, "date_order", choices=[best, *rivals])
    return best


def _split_off_time(text: str) -> tuple[str, timedelta]:
    """The text without its time of day, and that time since midnight."""
    time = _TIME_OF_DAY.search(text)
    if time is None:
        return text, timedelta()
    hour = int(time["hour"])
    half_of_day = time["chinese_half"] or time["half"]
    if half_of_day:
        hour %= 12
    if half_of_day in ("pm", "下午"):
        hour += 12
    return text[: time.start()], timedelta(hours=hour, minutes=int(time["minute"]))


def _date_from_parts(parts: list[str], order: str, this_year: int) -> datetime:
    """Raises ValueError unless the parts are a year, a month and a day."""
    first, second, _third = parts
    # A month's name or a long year shows the order, whatever the sheet's is.
    if first.isalpha():
        order = "mdy"
    elif len(first) > 2:
        order = "ymd"
    elif second.isalpha():
        order = "dmy"

    if order == "dmy":
        day, month, year = parts
    elif order == "mdy":
        month, day, year = parts
    else:
        year, month, day = parts
    if len(day) > 2 or len(year) < 2:
        raise ValueError(parts)
    month_number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
    return datetime(_full_year(year, order, this_year), month_number, int(day))


def _full_year(text: str, order: str, this_year: int) -> int:
    year = int(text)
    if len(text) > 3:
        return year
    if len(text) == 3 or order == "roc":
        if year not in _LIKELY_ROC_YEARS:
            raise ValueError(text)
        return year + ROC_OFFSET_YEARS
    century = 2000 if year <= this_year % 100 + _MAX_YEARS_AHEAD else 1900
    return century + year
